#pragma once

// The joint histogram of two images, as each voxel adds to it.

#include <array>
#include <cstdint>

#include "core/base/host_device.hpp"

namespace tessera::registration {

enum class Force : std::uint8_t {
  mutual_information,
  difference,
  correlation,  ///< The squared correlation within a small window around each voxel.
  automatic,    ///< One of the others, chosen from the pair.
};

/// The histogram has spare bins on each side, into which it is blurred.
constexpr int most_bins = 64, spare_bins = 4, table_side = most_bins + 2 * spare_bins,
              table_size = table_side * table_side;

/// What one voxel adds. Counts are whole numbers, so they do not depend on the order of adding.
constexpr int full_count = 1 << 16;

/// The joint histogram, and after it the sums of local correlations and of squared differences.
constexpr int correlations_place = table_size, squares_place = table_size + 1;
using Counts = std::array<std::int64_t, table_size + 2>;

/// Intensities from 0 to 1, and how much the voxel counts.
struct Pair {
  float fixed, warped, weight;
};

/// The four bins around a pair.
struct Bins {
  int first;
  float down, across;

  TESSERA_HD Bins(Pair pair, int bins) {
    const float row = pair.fixed * static_cast<float>(bins - 1) + spare_bins;
    const float column = pair.warped * static_cast<float>(bins - 1) + spare_bins;
    first = static_cast<int>(row) * table_side + static_cast<int>(column);
    down = row - static_cast<float>(static_cast<int>(row));
    across = column - static_cast<float>(static_cast<int>(column));
  }

  TESSERA_HD float read(const float* table) const {
    const float* at = table + first;
    const float upper = at[0] + (at[1] - at[0]) * across;
    const float lower = at[table_side] + (at[table_side + 1] - at[table_side]) * across;
    return upper + (lower - upper) * down;
  }
};

/// Calls `add(place in Counts, amount)` for each bin of a pair, and returns its share of the squared differences.
template <class Add>
TESSERA_HD int count_pair(Pair pair, int bins, const Add& add) {
  const Bins at(pair, bins);
  const auto part = [](int whole, float share) { return static_cast<int>(static_cast<float>(whole) * share); };
  const auto add_row = [&](int first, int amount) {
    add(first, amount - part(amount, at.across));
    add(first + 1, part(amount, at.across));
  };
  const int whole = part(full_count, pair.weight);
  const int lower = part(whole, at.down);
  add_row(at.first, whole - lower);
  add_row(at.first + table_side, lower);
  return part(whole, (pair.fixed - pair.warped) * (pair.fixed - pair.warped));
}

}  // namespace tessera::registration
