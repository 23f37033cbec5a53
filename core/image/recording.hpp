#pragma once

#include <vector>

#include "core/image/image.hpp"

namespace tessera {

/// The speed of sound that scanners assume, in m/s. Depths are given as it would show them.
constexpr double nominal_speed = 1540;

struct PlaneWave {
  double angle = 0;              ///< As the firing delays intend it, positive towards +x.
  double speed = nominal_speed;  ///< The one that those delays were made for.
  double delay = 0;              ///< From the wave's crossing of the origin to the start of the record's clock.
};

/// Ultrasound channel data from a linear array, in SI units and radians.
struct Recording {
  /// Floats: time along x, elements along y and waves along z. RF has one channel and IQ two.
  Image samples;
  double first_element = 0, pitch = 0;  ///< Along x. The pitch is positive.
  double sampling_frequency = 0, initial_time = 0;
  double frequency = 0;  ///< For IQ the one that it was mixed down by, and for RF the pulse's.
  std::vector<PlaneWave> waves;

  /// The same with only one frame of the samples.
  Recording frame(int index) const {
    Recording one = *this;
    one.samples = samples.frame(index);
    return one;
  }
};

/// The middle of the strongest band in RF samples, as a share of the sampling frequency.
double dominant_frequency(const Image& samples);

}  // namespace tessera
