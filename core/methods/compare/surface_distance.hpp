#pragma once

#include "core/compute/atomics.hpp"
#include "core/compute/morphology.hpp"
#include "core/methods/compare/compare.hpp"

namespace tessera::compare {

using namespace compute;

/// A surface within its box: as a list in any order, and as a set.
template <class Loops>
struct Surface {
  Volume<Loops, Voxel> voxels;
  Mask<Loops> set;
};

/// Writes the squared distance from each voxel of `from` to the nearest of `to`, which is exact up to `reach`, and
/// returns the largest. The pass along z is made only at the voxels that are asked about.
template <class Loops>
float squares_within(Loops& loops, VolumeView<Voxel> from, MaskView to, Vec3 sides, double reach, float* squares) {
  const auto all_flat = squared_distances(loops, to, true, {sides.x, sides.y, HUGE_VAL}, reach);
  const auto all_largest = zeros<std::uint32_t>(loops, {1});
  const VolumeView<float> flat = all_flat;
  const VolumeView<std::uint32_t> largest = all_largest;
  const auto side = static_cast<float>(sides.z);
  each_entry(loops, from.size.x, [=] TESSERA_BODY(int index) {
    const Voxel at = from.data[index];
    float least = flat[at];
    for (int i = 1; i < flat.size.z; ++i) {
      const float way = side * side * static_cast<float>(i * i);
      if (way >= least) break;
      if (at.z >= i) least = smaller(least, way + flat[{at.x, at.y, at.z - i}]);
      if (at.z + i < flat.size.z) least = smaller(least, way + flat[{at.x, at.y, at.z + i}]);
    }
    squares[index] = least;
    atomic_max(*largest.data, sortable_bits(least));
  });
  return from_sortable_bits(read_back<std::uint32_t>(loops, largest)[0]);
}

/// The squared distance from each voxel of either surface to the nearest of the other, in any order.
template <class Loops>
Volume<Loops, float> squares_between(Loops& loops, const Surface<Loops>& first, const Surface<Loops>& second,
                                     Vec3 sides) {
  Volume<Loops, float> squares({first.voxels.size.x + second.voxels.size.x});
  const auto measure = [&](const Surface<Loops>& from, const Surface<Loops>& to, float* own) {
    // Surfaces mostly lie close together, and a short reach is much quicker.
    double reach = 16 * std::min(sides.x, sides.y);
    while (squares_within(loops, from.voxels, to.set, sides, reach, own) > reach * reach) reach *= 4;
  };
  measure(first, second, squares.data);
  measure(second, first, squares.data + first.voxels.size.x);
  return squares;
}

}  // namespace tessera::compare
