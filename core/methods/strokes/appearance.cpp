#include "core/methods/strokes/appearance.hpp"

#include <array>
#include <numeric>

#include "core/compute/gaussian.hpp"
#include "core/compute/quantiles.hpp"

namespace tessera::strokes {
namespace {

using Density = std::array<double, Evidence::bins>;

/// Blurred by one bin, with a sum of 1; or even if nothing has weight.
Density density_of(const std::vector<float>& values, const Evidence& bins, const auto& weight_of) {
  Density counts{};
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (has_value(values[i])) counts[bins.bin_of(values[i])] += weight_of(i);
  }
  const std::vector<double> bell = compute::half_gaussian<double>(1);
  const int reach = static_cast<int>(bell.size()) - 1;
  Density density{};
  for (int bin = 0; bin < Evidence::bins; ++bin) {
    for (int step = -reach; step <= reach; ++step)
      density[bin] += bell[std::abs(step)] * counts[std::clamp(bin + step, 0, Evidence::bins - 1)];
  }
  const double sum = std::reduce(density.begin(), density.end());
  for (double& share : density) share = sum > 0 ? share / sum : 1.0 / Evidence::bins;
  return density;
}

Density mixed(Density from, const Density& to, double share) {
  for (int bin = 0; bin < Evidence::bins; ++bin) from[bin] = std::lerp(from[bin], to[bin], share);
  return from;
}

}  // namespace

Evidence evidence_from(const Appearance& values, std::span<const float> beliefs) {
  std::vector<float> all = values.looped;
  all.insert(all.end(), values.loop.begin(), values.loop.end());
  std::erase_if(all, [](float value) { return !has_value(value); });
  if (all.empty()) return {};
  const auto [low, high] = compute::trimmed_range(all, 200);
  Evidence evidence{low, high > low ? Evidence::bins / (high - low) : 0};

  const auto whole = [](std::size_t) { return 1.0; };
  Density inside = density_of(values.line, evidence, whole);
  Density outside = density_of(values.loop, evidence, whole);
  if (beliefs.empty()) {
    // A line meets only some of the values in a mixed object.
    inside = mixed(inside, density_of({}, evidence, whole), 0.15);
  } else {
    inside = mixed(inside, density_of(values.looped, evidence, [&](std::size_t i) { return beliefs[i]; }), 0.8);
    outside = mixed(outside, density_of(values.looped, evidence, [&](std::size_t i) { return 1 - beliefs[i]; }), 0.15);
  }
  constexpr double least = 0.001 / Evidence::bins;
  evidence.overlap = 0;
  for (int bin = 0; bin < Evidence::bins; ++bin) {
    const auto log_ratio = static_cast<float>(std::log((inside[bin] + least) / (outside[bin] + least)));
    evidence.log_ratios[bin] = std::clamp(log_ratio, -Evidence::strongest, Evidence::strongest);
    evidence.overlap += static_cast<float>(std::sqrt(inside[bin] * outside[bin]));
  }
  return evidence;
}

}  // namespace tessera::strokes
