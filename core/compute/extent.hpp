#pragma once

#include <cstdint>

#include "core/base/host_device.hpp"

namespace tessera {

/// A voxel's place, counted from 0 in storage order.
struct Voxel {
  int x = 0, y = 0, z = 0;

  TESSERA_HD int operator[](int axis) const { return axis == 0 ? x : axis == 1 ? y : z; }
  TESSERA_HD int& operator[](int axis) { return axis == 0 ? x : axis == 1 ? y : z; }
  bool operator==(const Voxel&) const = default;
};

/// The size of a grid whose x runs fastest. A 2D image has z = 1.
struct Extent {
  int x = 0, y = 1, z = 1;

  TESSERA_HD int operator[](int axis) const { return axis == 0 ? x : axis == 1 ? y : z; }
  TESSERA_HD int& operator[](int axis) { return axis == 0 ? x : axis == 1 ? y : z; }
  TESSERA_HD std::int64_t rows() const { return std::int64_t{y} * z; }
  TESSERA_HD std::int64_t count() const { return x * rows(); }
  TESSERA_HD std::int64_t stride(int axis) const { return axis == 0 ? 1 : axis == 1 ? x : std::int64_t{x} * y; }
  TESSERA_HD std::int64_t offset(Voxel at) const { return at.x + x * (at.y + std::int64_t{y} * at.z); }
  TESSERA_HD Voxel row_start(std::int64_t row) const {
    return {0, static_cast<int>(row % y), static_cast<int>(row / y)};
  }
  TESSERA_HD Voxel voxel(std::int64_t at) const {
    Voxel result = row_start(at / x);
    result.x = static_cast<int>(at % x);
    return result;
  }
  TESSERA_HD bool contains(Voxel at) const {
    return at.x >= 0 && at.y >= 0 && at.z >= 0 && at.x < x && at.y < y && at.z < z;
  }
  bool operator==(const Extent&) const = default;
};

struct Box {
  Voxel corner;
  Extent size;

  /// A voxel of the whole grid as one of the box, and the other way round.
  TESSERA_HD Voxel inner(Voxel at) const { return {at.x - corner.x, at.y - corner.y, at.z - corner.z}; }
  TESSERA_HD Voxel outer(Voxel at) const { return {at.x + corner.x, at.y + corner.y, at.z + corner.z}; }
  TESSERA_HD bool contains(Voxel at) const { return size.contains(inner(at)); }
  bool operator==(const Box&) const = default;
};

/// The faces of a voxel are numbered by the rising offset of the neighbour behind them: -z, -y, -x, +x, +y, +z.
constexpr int face_count = 6;
TESSERA_HD int opposite_face(int face) { return face_count - 1 - face; }
TESSERA_HD Voxel across_face(Voxel at, int face) {
  return {at.x + (face == 3) - (face == 2), at.y + (face == 4) - (face == 1), at.z + (face == 5) - (face == 0)};
}
TESSERA_HD std::int64_t face_step(Extent size, int face) { return size.offset(across_face({}, face)); }

}  // namespace tessera
