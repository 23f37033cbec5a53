#include "core/compute/quantiles.hpp"

#include <mutex>
#include <numeric>
#include <optional>
#include <vector>

#include "core/base/scalar.hpp"
#include "core/cpu/parallel.hpp"

namespace tessera::compute {
namespace {

using HalfCounts = std::vector<std::int64_t>;

/// Of the upper 16 of the values' sortable bits; or of the lower 16, among those whose upper ones are given.
HalfCounts count_halves(std::span<const float> values, std::optional<std::uint32_t> upper) {
  HalfCounts all(1 << 16);
  std::mutex adding;
  parallel_for(std::ssize(values), 1 << 21, [&](std::int64_t begin, std::int64_t end) {
    std::vector<int> own(all.size());
    for (const float value : values.subspan(begin, end - begin)) {
      const std::uint32_t bits = sortable_bits(value);
      if (has_value(value) && (!upper || bits >> 16 == *upper)) ++own[upper ? bits & 0xFFFF : bits >> 16];
    }
    const std::scoped_lock lock(adding);
    std::ranges::transform(all, own, all.begin(), std::plus());
  });
  return all;
}

/// The bin that holds a rank, and the rank within it.
std::pair<std::uint32_t, std::int64_t> bin_of_rank(const HalfCounts& counts, std::int64_t rank) {
  std::uint32_t bin = 0;
  for (; rank >= counts[bin]; ++bin) rank -= counts[bin];
  return {bin, rank};
}

}  // namespace

float exact_quantile(std::span<const float> values, double fraction) {
  const HalfCounts uppers = count_halves(values, {});
  const std::int64_t count = std::reduce(uppers.begin(), uppers.end());
  if (count == 0) return no_value;
  const auto value_of_rank = [&](double rank) -> double {
    const auto [upper, within] = bin_of_rank(uppers, static_cast<std::int64_t>(rank));
    return from_sortable_bits(upper << 16 | bin_of_rank(count_halves(values, upper), within).first);
  };
  const double place = fraction * static_cast<double>(count - 1);
  const double below = value_of_rank(std::floor(place));
  const double above = place == std::floor(place) ? below : value_of_rank(std::ceil(place));
  return static_cast<float>(std::lerp(below, above, place - std::floor(place)));
}

}  // namespace tessera::compute
