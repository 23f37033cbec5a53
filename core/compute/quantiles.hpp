// Order statistics of a list that is not empty. They leave it in another order.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>

namespace tessera::compute {

/// The value of this rank, from 0 for the lowest.
inline float ranked(std::span<float> values, std::ptrdiff_t rank) {
  std::ranges::nth_element(values, values.begin() + rank);
  return values[rank];
}

/// The value whose rank is nearest to this fraction of the highest.
inline float quantile(std::span<float> values, double fraction) {
  return ranked(values, std::lround(fraction * static_cast<double>(values.size() - 1)));
}

/// The lowest and the highest, but for one in `one_in` at either end.
inline std::pair<float, float> trimmed_range(std::span<float> values, int one_in) {
  const std::ptrdiff_t spare = std::ssize(values) / one_in;
  return {ranked(values, spare), ranked(values, std::ssize(values) - 1 - spare)};
}

/// Of all that have a value, interpolated between ranks as NumPy does, or `no_value`. This one leaves the list as it
/// is, takes any length, and works in parallel.
float exact_quantile(std::span<const float> values, double fraction);

}  // namespace tessera::compute
