#pragma once

#include "core/image/recording.hpp"
#include "core/samples/phantom.hpp"

namespace tessera {

struct Scatterer {
  double x = 0, z = 0;  ///< In metres.
  double strength = 1;
};

/// RF from point scatterers in a uniform medium of this speed, for 128 elements at 5 MHz. The waves, at these angles
/// in degrees, are fired for the nominal speed.
Recording simulate_echoes(const std::vector<Scatterer>& scatterers, double speed,
                          const std::vector<double>& angles = {-8, 0, 8});

/// Scatterers of random sign from 6 to 40 mm deep.
std::vector<Scatterer> speckle(int count, std::uint64_t seed);

constexpr double echo_phantom_speed = 1480;

/// Speckle with a cyst and a few wires.
Phantom echo_phantom();

}  // namespace tessera
