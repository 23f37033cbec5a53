#pragma once

#include "core/methods/soundspeed/backend.hpp"
#include "core/methods/soundspeed/scan.hpp"

namespace tessera::soundspeed {

struct Focusing {
  double f_number = 1.5;  ///< Depth over the width of the receiving aperture.
  double pulse_lag = 0;   ///< In seconds: how much later than its time of flight an echo peaks.
};

/// The tables for forming the whole of a recording's scan at each of these speeds.
/// Throws Error if a plane wave is steered too far to leave the probe at one of them.
Plan plan_for(const Recording& recording, const Scan& scan, const std::vector<double>& speeds, Focusing focusing);

}  // namespace tessera::soundspeed
