#include "core/compute/otsu.hpp"

#include <algorithm>
#include <numeric>

namespace tessera::compute {

std::optional<std::size_t> otsu_split(std::span<const double> values, std::span<const double> weights) {
  const double all = std::accumulate(weights.begin(), weights.end(), 0.0);
  const double mean = std::inner_product(values.begin(), values.end(), weights.begin(), 0.0) / all;
  double below = 0;
  double excess = 0;
  double best = 0;
  std::optional<std::size_t> split;
  for (std::size_t i = 0; i + 1 < values.size(); ++i) {
    below += weights[i];
    excess += weights[i] * (values[i] - mean);
    const bool parts_them = below > 0 && below < all;
    const double variance_between = parts_them ? excess * excess / (below * (all - below)) : 0;
    if (variance_between <= best) continue;
    best = variance_between;
    split = i;
  }
  return split;
}

float otsu_threshold(std::vector<float> values) {
  std::ranges::sort(values);
  const auto split = otsu_split(std::vector<double>(values.begin(), values.end()), std::vector(values.size(), 1.0));
  return split ? (values[*split] + values[*split + 1]) / 2 : values.back();
}

}  // namespace tessera::compute
