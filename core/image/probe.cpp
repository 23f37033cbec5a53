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

double firing_time(const Wave& wave, Point element) { return firing_times(wave, {&element, 1})[0]; }

std::vector<double> firing_times(const Wave& wave, std::span<const Point> elements) {
  const Point source = source_of(wave);
  const Vec3 direction{std::sin(wave.angle), 0, std::cos(wave.angle)};
  const auto path_at = [&](Point element) {
    switch (wave.front) {
      case Wave::Front::plane:
        return element.x * direction.x + element.z * direction.z;
      case Wave::Front::diverging:
        return distance(element, source) - wave.distance;
      case Wave::Front::focused:
        return wave.distance - distance(element, source);
      case Wave::Front::element:
        break;
    }
    return wave.distance;
  };
  std::vector<double> times(elements.size());
  std::ranges::transform(elements, times.begin(), [&](Point element) { return path_at(element) / wave.speed; });
  return times;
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
