#pragma once

// How alike two images are, and how that changes with each voxel's intensity, from their joint histogram.

#include <array>
#include <cstdint>
#include <vector>

#include "core/base/host_device.hpp"

namespace tessera::fluid {

enum class Force : std::uint8_t { mutual_information, difference };

/// The histogram has spare bins on each side, into which it is blurred.
constexpr int most_bins = 64, spare_bins = 4, table_side = most_bins + 2 * spare_bins,
              table_size = table_side * table_side;

/// What one voxel adds. Counts are whole numbers, so they do not depend on the order of adding.
constexpr int full_count = 1 << 16;

/// The joint histogram, and after it the sum of squared differences.
using Counts = std::array<std::int64_t, table_size + 1>;

/// Intensities from 0 to 1, and how much the voxel counts.
struct Pair {
  float fixed, warped, weight;
};

/// The four bins around a pair.
struct Bins {
  int first;
  float down, across;

  TESSERA_HD Bins(Pair pair, int bins) {
    const float row = pair.fixed * static_cast<float>(bins - 1) + spare_bins,
                column = pair.warped * static_cast<float>(bins - 1) + spare_bins;
    first = static_cast<int>(row) * table_side + static_cast<int>(column);
    down = row - static_cast<float>(static_cast<int>(row));
    across = column - static_cast<float>(static_cast<int>(column));
  }

  TESSERA_HD float read(const float* table) const {
    const float* at = table + first;
    const float upper = at[0] + (at[1] - at[0]) * across,
                lower = at[table_side] + (at[table_side + 1] - at[table_side]) * across;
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
  const int whole = part(full_count, pair.weight), lower = part(whole, at.down);
  add_row(at.first, whole - lower);
  add_row(at.first + table_side, lower);
  return part(whole, (pair.fixed - pair.warped) * (pair.fixed - pair.warped));
}

class Similarity {
 public:
  Similarity(const Counts& counts, int bins, Force force);

  /// The voxels that the images have in common.
  double overlap() const { return overlap_; }
  /// In nats, after a Parzen blur of one bin.
  double mutual_information() const { return information_; }
  /// What registration raises: mutual information, or minus the mean squared difference.
  double score() const { return force_ == Force::difference ? -difference_ : information_; }
  /// For each pair of bins: the slope of the score in a voxel's warped intensity, times `overlap()`.
  std::vector<float> force_table() const;

 private:
  int bins_;
  Force force_;
  double overlap_ = 0, information_ = 0, difference_ = 0;
  std::vector<float> log_ratios_;  ///< Of the joint density to the product of the marginal ones.
};

}  // namespace tessera::fluid
