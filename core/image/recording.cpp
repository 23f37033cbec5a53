#include "core/image/recording.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/base/text.hpp"

namespace tessera {

std::string acquisition_text(const Recording& recording) {
  constexpr std::array fronts{"plane wave", "diverging wave", "focused beam", "single-element wave"};
  const std::vector<Wave>& waves = recording.waves;
  const auto [left, right] = std::ranges::minmax(waves, {}, &Wave::angle);
  const auto degrees = [](const Wave& wave) { return text("{:.3g}°", wave.angle * 180 / std::numbers::pi); };
  const std::string angles =
      left.angle == right.angle ? " at " + degrees(left) : " from " + degrees(left) + " to " + degrees(right);
  return text(
      "{} elements {:.4g} mm apart{}; {} {}{}{}; {} of {:.3g} MHz, sampled at {:.5g} MHz from {:.4g} µs; {:.0f} m/s "
      "assumed",
      recording.samples.size().y, 1000 * recording.pitch,
      recording.radius > 0 ? text(" on a radius of {:.3g} mm", 1000 * recording.radius) : "", waves.size(),
      fronts.at(static_cast<int>(left.front)), waves.size() > 1 ? "s" : "", recording.has_plane_waves() ? angles : "",
      recording.samples.channels() == 2 ? "IQ" : "RF", recording.frequency / 1e6, recording.sampling_frequency / 1e6,
      1e6 * recording.initial_time, recording.speed);
}

double dominant_frequency(const Image& samples) {
  constexpr int lags = 48;
  constexpr int bands = 256;
  const Extent size = samples.size();
  std::array<double, lags> correlation{};
  for (std::int64_t row = 0; row < size.rows(); row += 1 + size.rows() / 64) {
    const auto line = samples.samples<float>().subspan(row * size.x, size.x);
    double mean = 0;
    for (const float value : line) mean += 1.0 * value / size.x;
    for (int lag = 0; lag < lags; ++lag) {
      for (int i = lag; i < size.x; ++i) correlation[lag] += (line[i] - mean) * (line[i - lag] - mean);
    }
  }
  std::array<double, bands> power{};
  for (int band = 1; band < bands; ++band) {
    for (int lag = 1 - lags; lag < lags; ++lag) {
      power[band] += correlation[std::abs(lag)] * (1 + std::cos(std::numbers::pi * lag / lags)) *
                     std::cos(std::numbers::pi * lag * band / bands);
    }
  }
  const double floor = std::ranges::max(power) / 4;
  double sum = 0;
  double weighted = 0;
  for (int band = 1; band < bands; ++band) {
    sum += std::max(0.0, power[band] - floor);
    weighted += std::max(0.0, power[band] - floor) * band;
  }
  return sum > 0 ? weighted / sum / bands / 2 : 0.25;
}

}  // namespace tessera
