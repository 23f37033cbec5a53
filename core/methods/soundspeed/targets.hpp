#pragma once

// Point targets, such as the wires of a phantom. Each gives a speed of its own, from a patch of fine pixels around it.

#include "core/methods/soundspeed/sweep.hpp"

namespace tessera::soundspeed {

struct Target {
  Point place;               ///< In the scan, at the lag that it was measured with.
  double range = 0;          ///< From its aperture, in the scan's mm.
  double speed = 0;          ///< That focuses it best.
  Mean coherence;            ///< Of its patch, by intensity.
  double energy = 0;         ///< Its intensity times the square columns that it covers.
  bool is_in_fluid = false;  ///< There is silence before its echo, and no speckle.
  /// How long its echo takes from -20 dB to its peak, and back, in seconds. They are 0 where speckle hides that.
  double rise = 0, fall = 0;
};

/// The clearest ones in the whole scan. Focused beams are too far apart to show any.
std::vector<Target> find_targets(const LoadedFrame& frame, const std::vector<double>& speeds, Focusing focusing);

/// Those of some places that hold one.
std::vector<Target> targets_at(const std::vector<Point>& places, const LoadedFrame& frame,
                               const std::vector<double>& speeds, Focusing focusing);

}  // namespace tessera::soundspeed
