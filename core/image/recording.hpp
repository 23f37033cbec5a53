#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "core/image/image.hpp"

namespace tessera {

/// The speed of sound that medical scanners assume, in m/s.
constexpr double nominal_speed = 1540;

/// One transmission. Its time zero is when it crosses (0, 0); for an element, the source's distance later than it
/// fires, as for a focus.
struct Wave {
  /// The shape of a wave, as its firing delays intend it.
  enum class Front : std::uint8_t {
    plane,
    diverging,  ///< From a source behind the probe.
    focused,    ///< On a source in front of it.
    element,    ///< From a source on the probe: one element of a synthetic aperture.
  };

  double angle = 0;              ///< Of a plane wave, or of the source as seen from (0, 0); positive towards +x.
  double speed = nominal_speed;  ///< The one that the firing delays were made for.
  double delay = 0;              ///< From time zero to the start of the record's clock.
  Front front = Front::plane;
  double distance = 0;  ///< Of the source from (0, 0).
  double origin = 0;    ///< Where along the probe a focused beam leaves it.
  /// Where along the probe the first and last elements that fired are, if not all did.
  std::optional<Interval> fired{};
};

/// Ultrasound channel data from a row of evenly spaced elements, in SI units and radians.
struct Recording {
  /// Floats: time along x, elements along y and waves along z. RF has one channel and IQ two.
  Image samples;
  double first_element = 0, pitch = 0;  ///< Along the probe's face from (0, 0). The pitch is positive.
  double sampling_frequency = 0, initial_time = 0;
  double frequency = 0;  ///< For IQ the one that it was mixed down by, and for RF the pulse's.
  std::vector<Wave> waves;
  double radius = 0;  ///< Of a curved probe, which bends back from (0, 0). A flat one has 0.
  /// The one that its makers assumed. A shown depth is the one at which this speed puts an echo.
  double speed = nominal_speed;

  bool has_plane_waves() const {
    return std::ranges::all_of(waves, [](const Wave& wave) { return wave.front == Wave::Front::plane; });
  }

  /// The same with only one frame of the samples.
  Recording frame(int index) const {
    Recording one = *this;
    one.samples = samples.frame(index);
    return one;
  }
};

/// Its probe, waves and sampling in a sentence.
std::string acquisition_text(const Recording& recording);

/// The middle of the strongest band in RF samples, as a share of the sampling frequency.
double dominant_frequency(const Image& samples);

}  // namespace tessera
