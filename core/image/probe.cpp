#include "core/image/probe.hpp"

#include <algorithm>

namespace tessera::probe {

Face face_of(const Recording& recording, double unit) {
  const double last = recording.first_element + recording.pitch * (recording.samples.size().y - 1);
  return {static_cast<float>(recording.radius / unit), static_cast<float>(recording.first_element / unit),
          static_cast<float>(last / unit)};
}

Point source_of(const Wave& wave) {
  return {static_cast<float>(wave.distance * std::sin(wave.angle)),
          static_cast<float>(wave.distance * std::cos(wave.angle))};
}

double firing_time(const Wave& wave, Point element) {
  const double from_source = distance(element, source_of(wave));
  switch (wave.front) {
    case Wave::Front::plane:
      return (element.x * std::sin(wave.angle) + element.z * std::cos(wave.angle)) / wave.speed;
    case Wave::Front::diverging:
      return (from_source - wave.distance) / wave.speed;
    case Wave::Front::focused:
      return (wave.distance - from_source) / wave.speed;
    case Wave::Front::element:
      break;
  }
  return wave.distance / wave.speed;
}

Elements fired_elements(const Recording& recording, const Wave& wave) {
  const int last = recording.samples.size().y - 1;
  const auto nearest = [&](double along) {
    return static_cast<int>(
        std::clamp(std::round((along - recording.first_element) / recording.pitch), 0.0, 1.0 * last));
  };
  if (wave.front == Wave::Front::element) {
    // A source midway between two elements stands for both.
    const double along = face_of(recording).along(source_of(wave));
    return {nearest(along - recording.pitch / 4), nearest(along + recording.pitch / 4)};
  }
  return wave.fired ? Elements{nearest(wave.fired->low), nearest(wave.fired->high)} : Elements{0, last};
}

}  // namespace tessera::probe
