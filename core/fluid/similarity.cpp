#include "core/fluid/similarity.hpp"

#include <cmath>
#include <numeric>

#include <bit>
#include <numbers>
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

/// To a few parts in 10^7, for a normal float. Unlike the library's it vectorises, and this runs at every step.
float quick_log(float value) {
  const auto bits = std::bit_cast<std::int32_t>(value);
  const int exponent = (bits - 0x3F3504F3) >> 23;
  const auto mantissa = std::bit_cast<float>(bits - exponent * (1 << 23));
  const float ratio = (mantissa - 1) / (mantissa + 1), square = ratio * ratio;
  return static_cast<float>(exponent) * std::numbers::ln2_v<float> +
         2 * ratio * (1 + square * (1.0F / 3 + square * (1.0F / 5 + square / 7)));
}

/// Fills in the log ratios, and returns mutual information.
TESSERA_VECTORISED double information_of(const Counts& counts, double total, float* log_ratios) {
  std::vector<float> joint(table_size);
  for (int i = 0; i < table_size; ++i) joint[i] = static_cast<float>(counts[i]) * static_cast<float>(1 / total);
  joint = filtered(filtered(joint, bell, 1), bell, table_side);
  std::array<float, table_side> warped{};
  std::array<double, table_side> information{};
  for (int row = 0; row < table_size; row += table_side) {
    for (int column = 0; column < table_side; ++column) warped[column] += joint[row + column] += 1e-10F;
  }
  for (int row = 0; row < table_size; row += table_side) {
    const float fixed = std::accumulate(&joint[row], &joint[row] + table_side, 0.0F);
    for (int column = 0; column < table_side; ++column) {
      log_ratios[row + column] = quick_log(joint[row + column] / (fixed * warped[column]));
      information[column] += 1.0 * joint[row + column] * log_ratios[row + column];
    }
  }
  return std::accumulate(information.begin(), information.end(), 0.0);
}

}  // namespace

Similarity::Similarity(const Counts& counts, int bins, Force force)
    : bins_(bins), force_(force), log_ratios_(table_size) {
  const auto total = static_cast<double>(std::accumulate(counts.begin(), counts.end() - 1, std::int64_t{1}));
  overlap_ = total / full_count;
  difference_ = static_cast<double>(counts.back()) / total;
  information_ = information_of(counts, total, log_ratios_.data());
}

std::vector<float> Similarity::force_table() const {
  const auto steps = static_cast<float>(bins_ - 1);
  if (force_ == Force::mutual_information) {
    Kernel slope = bell_slope;
    for (float& weight : slope) weight *= steps;
    return filtered(filtered(log_ratios_, slope, 1), bell, table_side);
  }
  std::vector<float> table;
  for (int row = 0; row < table_side; ++row) {
    for (int column = 0; column < table_side; ++column) table.push_back(2 * static_cast<float>(row - column) / steps);
  }
  return table;
}

}  // namespace tessera::fluid
