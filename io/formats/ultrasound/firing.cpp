#include "io/formats/ultrasound/firing.hpp"

#include <Eigen/QR>
#include <numbers>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/image/probe.hpp"
#include "io/formats/ultrasound/layout.hpp"

namespace tessera::io {
namespace {

probe::Point element_at(const Recording& recording, int element) {
  return probe::face_of(recording).at(static_cast<float>(recording.first_element + element * recording.pitch));
}

Wave wave_from(const Recording& recording, Wave::Front front, double x, double z) {
  return {.angle = std::atan2(x, z), .speed = recording.speed, .front = front, .distance = std::hypot(x, z)};
}

struct Firing {
  probe::Point place;
  double time;
};

/// When a wave's time zero is on the record's clock, by each element that fires it.
Interval offsets_of(const Wave& wave, const std::vector<Firing>& firings) {
  const auto offset = [&](const Firing& one) { return probe::firing_time(wave, one.place) - one.time; };
  const auto [lowest, highest] = std::ranges::minmax(firings, {}, offset);
  return {offset(lowest), offset(highest)};
}

/// The factors of some terms that together come nearest to the first term, over all firings.
Eigen::VectorXd regression(const std::vector<Firing>& firings, const auto& terms_of) {
  Eigen::MatrixXd terms(firings.size(), terms_of(firings[0]).size());
  for (Eigen::Index row = 0; const Firing& one : firings) terms.row(row++) = terms_of(one);
  return terms.rightCols(terms.cols() - 1).completeOrthogonalDecomposition().solve(terms.col(0));
}

Wave nearest_plane_wave(const Recording& recording, const std::vector<Firing>& firings) {
  const Eigen::VectorXd factors = regression(firings, [&](const Firing& one) {
    return Eigen::RowVector4d(recording.speed * one.time, one.place.x, one.place.z, 1);
  });
  return {.angle = std::asin(std::clamp(factors[0], -1.0, 1.0)), .speed = recording.speed};
}

/// An element's distance from the source is its delay as a length, plus a constant. Squared, that is linear.
Wave nearest_spherical_wave(const Recording& recording, const std::vector<Firing>& firings) {
  const Eigen::VectorXd factors = regression(firings, [&](const Firing& one) {
    const double x = one.place.x;
    const double z = one.place.z;
    const double path = recording.speed * one.time;
    return Eigen::Matrix<double, 1, 5>(x * x + z * z - path * path, 2 * x, 2 * z, 2 * path, 1);
  });
  const bool diverges = recording.speed * firings[0].time + factors[2] > 0;
  const double depth = std::sqrt(std::max(0.0, factors[2] * factors[2] - factors[0] * factors[0] - factors[3]));
  const double z = recording.radius > 0 ? factors[1] : diverges ? -depth : depth;
  return wave_from(recording, diverges ? Wave::Front::diverging : Wave::Front::focused, factors[0], z);
}

Wave wave_fired_by(const Recording& recording, const std::vector<Firing>& firings) {
  if (firings.empty()) throw Error("by its firing delays, one of its waves is fired by no element");
  if (firings.size() == 1) return wave_from(recording, Wave::Front::element, firings[0].place.x, firings[0].place.z);
  const auto misfit = [&](const Wave& wave) {
    const Interval offsets = offsets_of(wave, firings);
    return (offsets.high - offsets.low) * recording.frequency;
  };
  // Scanners round their delays, to an eighth of a period at worst.
  if (const Wave plane = nearest_plane_wave(recording, firings); misfit(plane) < 0.15) return plane;
  if (const Wave spherical = nearest_spherical_wave(recording, firings); misfit(spherical) < 0.3) return spherical;
  // Elements of a convex probe that fire together send a wave from its centre.
  const Wave concentric = wave_from(recording, Wave::Front::diverging, 0, -recording.radius);
  if (misfit(concentric) < 0.3) return concentric;
  throw Error(text("its firing delays make no plane, diverging or focused wave at {:g} m/s", recording.speed));
}

}  // namespace

std::vector<Wave> plane_waves(const Recording& recording, const std::vector<double>& angles, bool from_centre) {
  std::vector<Wave> waves;
  for (const double angle : angles) {
    if (!(std::abs(angle) < 80)) throw Error(text("a plane wave cannot be steered by {:g} degrees", angle));
    Wave& wave = waves.emplace_back(Wave{.angle = angle * std::numbers::pi / 180, .speed = recording.speed});
    for (int element = 0; !from_centre && element < recording.samples.size().y; ++element)
      wave.delay = std::min(wave.delay, probe::firing_time(wave, element_at(recording, element)));
  }
  return waves;
}

std::vector<Wave> element_waves(const Recording& recording) {
  std::vector<Wave> waves;
  for (int element = 0; element < recording.samples.size().y; ++element) {
    const probe::Point place = element_at(recording, element);
    Wave& wave = waves.emplace_back(wave_from(recording, Wave::Front::element, place.x, place.z));
    wave.delay = probe::firing_time(wave, place);
  }
  return waves;
}

std::vector<Wave> delayed_waves(const Recording& recording, std::span<const float> delays) {
  const int elements = recording.samples.size().y;
  const std::size_t count = delays.size() / elements;
  std::vector<Vec3> places;
  for (int element = 0; element < elements; ++element)
    places.push_back({element_at(recording, element).x, 0, element_at(recording, element).z});
  std::vector<StoredWave> stored(count);
  for (std::size_t wave = 0; wave < count; ++wave) {
    std::vector<Firing> firings;
    for (int element = 0; element < elements; ++element) {
      const float delay = delays[element * count + wave];
      stored[wave].apodization.push_back(std::isfinite(delay) ? 1 : 0);
      if (std::isfinite(delay)) firings.push_back({element_at(recording, element), delay});
    }
    stored[wave].wave = wave_fired_by(recording, firings);
    const Interval offsets = offsets_of(stored[wave].wave, firings);
    stored[wave].wave.delay = (offsets.low + offsets.high) / 2;
  }
  return waves_of(recording, stored, places);
}

}  // namespace tessera::io
