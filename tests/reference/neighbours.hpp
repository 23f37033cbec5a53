#pragma once

#include <vector>

#include "core/compute/extent.hpp"

namespace tessera::reference {

/// The offsets of a voxel's face neighbours, or of its whole window, in ascending order.
inline std::vector<std::int64_t> neighbours(Extent size, std::int64_t offset, bool full = false) {
  std::vector<std::int64_t> found;
  const Voxel at = size.voxel(offset);
  for (int cell = 0; cell < 27; ++cell) {
    const int x = cell % 3 - 1;
    const int y = cell / 3 % 3 - 1;
    const int z = cell / 9 - 1;
    const int distance = x * x + y * y + z * z;
    const Voxel other{at.x + x, at.y + y, at.z + z};
    if (distance > 0 && (full || distance == 1) && size.contains(other)) found.push_back(size.offset(other));
  }
  return found;
}

}  // namespace tessera::reference
