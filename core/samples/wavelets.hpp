#pragma once

// Channel data for any probe and waves, by adding the wavelets of all elements. It knows nothing of wavefronts, and so
// checks a beamformer's ideas of them.

#include "core/samples/echoes.hpp"

namespace tessera {

/// A probe and what it records, in SI units. The defaults are those of a small phased probe.
struct Scanner {
  std::vector<Wave> waves;
  int elements = 64;
  double pitch = 0.3e-3, radius = 0, frequency = 2.7e6;
  Interval ranges{0.025, 0.06};  ///< Those whose echoes are kept, at the nominal speed.
  double pulse_lag = 0;
};

/// One speed, or two with a flat boundary between them, from which no echo comes.
struct EchoMedium {
  double speed = nominal_speed;
  double boundary = HUGE_VAL, speed_below = nominal_speed;
};

/// RF at four times the pulse's frequency.
Recording record_echoes(const Scanner& scanner, const std::vector<Scatterer>& scatterers, const EchoMedium& medium);

/// Scatterers of normally distributed strength, strewn evenly over a rectangle in metres.
std::vector<Scatterer> speckle_in(const Rectangle& area, int count, std::uint64_t seed);

/// Waves whose sources are evenly spread `across`, at one depth: behind the probe if that is negative, on its elements
/// if it is 0, and otherwise the foci of parallel beams.
std::vector<Wave> waves_from(Interval across, double depth, int count);

/// Beams from the middle of the probe, evenly spread over some angles and focused at one range.
std::vector<Wave> sector_beams(Interval angles, double range, int count);

}  // namespace tessera
