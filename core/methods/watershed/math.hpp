#pragma once

// The mathematics of one voxel. A neighbour that is outside the image, or has no data, is `no_value`.

#include "core/labels/hierarchy.hpp"

namespace tessera::watershed {

/// The values across a voxel's six faces.
using Around = float[face_count];

/// Half of a symmetric kernel.
struct Blur {
  static constexpr int max_radius = 63;
  int radius = 0;
  float weights[max_radius + 1] = {1};
};

TESSERA_HD float or_own(float neighbour, float own) { return choose(has_value(neighbour), neighbour, own); }

/// Adds the pair of voxels at one distance. As differences from the voxel itself, a constant stays exactly constant.
TESSERA_HD float add_blurred(float sum, float weight, float own, float before, float after) {
  return sum + weight * ((or_own(before, own) - own) + (or_own(after, own) - own));
}

/// One over twice the spacing.
struct Slopes {
  float x, y, z;
};

TESSERA_HD float squared_gradient(float own, const Around& around, Slopes scale) {
  const float x = (or_own(around[3], own) - or_own(around[2], own)) * scale.x;
  const float y = (or_own(around[4], own) - or_own(around[1], own)) * scale.y;
  const float z = (or_own(around[5], own) - or_own(around[0], own)) * scale.z;
  return choose(has_value(own), x * x + y * y + z * z, own);
}

TESSERA_HD float value_spread(float own, const Around& around) {
  float low = own;
  float high = own;
  for (const float value : around) {
    low = smaller(low, value);
    high = larger(high, value);
  }
  return high - low;
}

/// What a voxel drains through: a face, 0 to 5; `flat` with a bit for each face that has an equal neighbour; or `dry`.
constexpr std::uint8_t flat = 0x40, dry = 0x3F;

TESSERA_HD std::uint8_t drain_of(float own, const Around& around) {
  int lowest_face = -1;
  int equal = flat;
  float lowest = own;
  for (int face = 0; face < face_count; ++face) {
    lowest_face = around[face] < lowest ? face : lowest_face;
    lowest = smaller(lowest, around[face]);
    equal |= around[face] == own ? 1 << face : 0;
  }
  return static_cast<std::uint8_t>(!has_value(own) ? dry : lowest_face >= 0 ? lowest_face : equal);
}

/// Orders passes: the height, then the first voxel, then the axis along which the second follows it.
using PassKey = std::uint64_t;
constexpr PassKey no_pass = ~PassKey{0};

TESSERA_HD PassKey pass_key(float first, float second, std::int64_t voxel, int axis) {
  return PassKey{sortable_bits(larger(first, second))} << 32 | static_cast<std::uint32_t>(3 * voxel + axis);
}

TESSERA_HD Merge merge_at(PassKey key, const Label* basins, Extent size) {
  const auto place = static_cast<std::uint32_t>(key);
  return {basins[place / 3], basins[place / 3 + size.stride(static_cast<int>(place % 3))],
          from_sortable_bits(key >> 32)};
}

/// Joined basins.
struct Lake {
  float floor;
  std::uint32_t size;
};

TESSERA_HD void set_extinction(Merge& merge, Lake a, Lake b) {
  merge.depth = merge.pass - larger(a.floor, b.floor);
  merge.size = a.size < b.size ? a.size : b.size;
}

/// The whole grey levels in which multi-degree immersion counts.
struct GreyLevels {
  float lowest = 0, unit = 1;
  int count = 1;

  TESSERA_HD int of(float height) const {
    return static_cast<int>(smaller(larger(0, (height - lowest) / unit), static_cast<float>(count - 1)));
  }
};

/// A pair of neighbours straddles the water from the level of the lower to that of the higher. Calls
/// `change(level, pairs, difference)` for both ends of each pair that this voxel begins.
template <class Change>
TESSERA_HD void for_each_rise(const float* heights, Extent size, Voxel at, GreyLevels levels, const Change& change) {
  const float* own = heights + size.offset(at);
  for (int axis = 0; axis < 3; ++axis) {
    if (at[axis] + 1 == size[axis] || !has_value(*own) || !has_value(own[size.stride(axis)])) continue;
    const int low = levels.of(smaller(*own, own[size.stride(axis)]));
    const int high = levels.of(larger(*own, own[size.stride(axis)]));
    if (low == high) continue;
    change(low, 1, high - low);
    change(high, -1, low - high);
  }
}

}  // namespace tessera::watershed
