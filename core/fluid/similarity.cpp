#include "core/fluid/similarity.hpp"

#include <cmath>
#include <numeric>

#include "core/cpu/vectorised.hpp"

namespace tessera::fluid {
namespace {

using Kernel = std::array<float, 7>;
constexpr Kernel bell{0.004433F, 0.054006F, 0.242036F, 0.399050F, 0.242036F, 0.054006F, 0.004433F};
constexpr Kernel bell_slope{-3 * bell[0], -2 * bell[1], -bell[2], 0, bell[2], 2 * bell[1], 3 * bell[0]};

/// Along columns for a stride of `table_side`, or along rows for 1. Where that wraps around, it reads spare bins.
TESSERA_VECTORISED std::vector<float> filtered(const std::vector<float>& table, const Kernel& kernel, int stride) {
  std::vector<float> result(table_size);
  for (int tap = 0; tap < std::ssize(kernel); ++tap) {
    const int shift = (tap - 3) * stride, end = table_size - std::max(0, shift);
    for (int i = std::max(0, -shift); i < end; ++i) result[i] += kernel[tap] * table[i + shift];
  }
  return result;
}

}  // namespace

Similarity::Similarity(const Counts& counts, int bins, Force force)
    : bins_(bins), force_(force), log_ratios_(table_size) {
  const auto total = static_cast<double>(std::accumulate(counts.begin(), counts.end() - 1, std::int64_t{1}));
  overlap_ = total / full_count;
  difference_ = static_cast<double>(counts.back()) / total;
  std::vector<float> joint(table_size);
  for (int i = 0; i < table_size; ++i) joint[i] = static_cast<float>(counts[i]) * static_cast<float>(1 / total);
  joint = filtered(filtered(joint, bell, 1), bell, table_side);
  std::array<float, table_side> fixed{}, warped{};
  for (int i = 0; i < table_size; ++i) {
    joint[i] += 1e-10F;
    fixed[i / table_side] += joint[i];
    warped[i % table_side] += joint[i];
  }
  for (int i = 0; i < table_size; ++i) {
    log_ratios_[i] = std::log(joint[i] / (fixed[i / table_side] * warped[i % table_side]));
    information_ += 1.0 * joint[i] * log_ratios_[i];
  }
}

std::vector<float> Similarity::force_table() const {
  std::vector<float> table = filtered(filtered(log_ratios_, bell_slope, 1), bell, table_side);
  const auto steps = static_cast<float>(bins_ - 1);
  for (int i = 0; i < table_size; ++i) {
    const int gap = i / table_side - i % table_side;
    table[i] = force_ == Force::difference ? 2 * static_cast<float>(gap) / steps : table[i] * steps;
  }
  return table;
}

}  // namespace tessera::fluid
