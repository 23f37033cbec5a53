// How a grid's axes lie against those of the world, for what must not depend on the order in which a file stores them.
#pragma once

#include "core/image/image.hpp"

namespace tessera {

/// The upright order runs to the patient's left, back and top, or on a map to the east and the south.
class StorageOrder {
 public:
  explicit StorageOrder(const Image& image);

  /// The stored axis that comes nearest to one of the upright order. That of 2 runs across the axial slices.
  int axis_for(int upright) const { return axes_.at(upright); }
  /// Whether that axis runs against the upright one.
  bool is_reversed(int upright) const { return reversed_.at(upright); }

  /// The offset in storage of the voxel that would have this one, were the image stored upright.
  std::int64_t stored_offset(std::int64_t upright) const;

 private:
  Extent size_;
  std::array<int, 3> axes_{0, 1, 2};
  std::array<bool, 3> reversed_{};
};

}  // namespace tessera
