#pragma once

#include <span>
#include <vector>

#include "core/labels/bit_volume.hpp"

namespace tessera {

/// The face-connected parts of a set of voxels, numbered from 0 in the order of their first voxels.
/// It joins runs instead of voxels, so its cost follows the set's surface.
class Components {
 public:
  struct Run {
    int begin, end;
    std::uint32_t component;
  };

  explicit Components(const BitVolume& set);

  std::uint32_t count() const { return count_; }
  std::span<const Run> runs(std::int64_t row) const {
    return {runs_.data() + row_starts_[row], runs_.data() + row_starts_[row + 1]};
  }

  /// The voxels in each component.
  std::vector<std::int64_t> sizes() const;
  /// The union of the components whose flag is set.
  BitVolume select(const std::vector<bool>& wanted) const;

 private:
  Extent size_;
  std::vector<Run> runs_;
  std::vector<std::uint32_t> row_starts_;
  std::uint32_t count_ = 0;
};

/// Only the largest component; of equals, the first.
BitVolume largest_component(const BitVolume& set);

/// Without the components that are smaller than `fraction` of the largest.
BitVolume without_specks(const BitVolume& set, double fraction);

/// With the gaps filled that do not reach the image's border. An axis of one voxel has no border.
BitVolume fill_cavities(const BitVolume& set);

}  // namespace tessera
