#pragma once

#include <algorithm>

#include "core/compute/morphology.hpp"
#include "core/methods/compare/compare.hpp"

namespace tessera::compare {

using namespace compute;

/// Exact up to `reach`. The pass along z is made only at the voxels that are asked about.
template <class Loops>
std::vector<float> squares_within(Loops& loops, VolumeView<Voxel> from, MaskView to, Vec3 sides, double reach) {
  const auto all_flat = squared_distances(loops, to, true, {sides.x, sides.y, HUGE_VAL}, reach);
  const VolumeView<float> flat = all_flat;
  const auto side = static_cast<float>(sides.z);
  const auto squares = generate<float>(loops, from.size, [=] TESSERA_BODY(Voxel index) {
    const Voxel at = from[index];
    float least = flat[at];
    for (int i = 1; i < flat.size.z; ++i) {
      const float way = side * side * static_cast<float>(i * i);
      if (way >= least) break;
      if (at.z >= i) least = smaller(least, way + flat[{at.x, at.y, at.z - i}]);
      if (at.z + i < flat.size.z) least = smaller(least, way + flat[{at.x, at.y, at.z + i}]);
    }
    return least;
  });
  return read_back<float>(loops, squares);
}

/// A `Ruler` for the device of `Loops`.
template <class Loops>
std::vector<float> measure(const std::vector<Voxel>& from, const std::vector<Voxel>& to, Extent size, Vec3 sides,
                           Context& context) {
  Loops loops(context);
  Loops::require(9 * size.count(), 0);
  const auto asked = copy_of(loops, from);
  const auto listed = copy_of(loops, to);
  const auto all_targets = zeros<std::uint8_t>(loops, size);
  const VolumeView<Voxel> places = listed;
  const MaskView targets = all_targets;
  loops.each(places.size, [=] TESSERA_BODY(Voxel index) { targets[places[index]] = 1; });
  // Surfaces mostly lie close together, and a short reach is much quicker.
  for (double reach = 16 * std::min(sides.x, sides.y);; reach *= 4) {
    std::vector<float> squares = squares_within(loops, asked, targets, sides, reach);
    if (std::ranges::max(squares) <= reach * reach) return squares;
  }
}

}  // namespace tessera::compare
