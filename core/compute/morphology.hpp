#pragma once

// Growing and shrinking sets by true distances, and combining them.

#include "core/compute/convolution.hpp"

namespace tessera::compute {

/// One of the three passes of an exact distance transform: the least of `squares[other] + distance²` along an axis,
/// looking no further than `reach`.
template <class Loops>
Volume<Loops, float> nearest_along(Loops& loops, VolumeView<float> squares, int axis, double spacing, double reach) {
  std::vector<float> table;
  for (int i = 0; i < squares.size[axis] && i <= reach / spacing + 1e-4; ++i)
    table.push_back(static_cast<float>(spacing * spacing * i * i));
  return filter_axis(loops, squares, axis, AxisFilter::min_plus, table);
}

/// The squared distance of each voxel from the nearest one inside the set, or else outside it. It is exact up to
/// `reach`, and beyond that only larger. Nothing lies beyond the grid. An axis of infinite spacing is not crossed.
template <class Loops>
Volume<Loops, float> squared_distances(Loops& loops, MaskView set, bool inside, Vec3 spacing, double reach) {
  auto squares = generate<float>(loops, set.size,
                                 [=] TESSERA_BODY(Voxel at) { return (set[at] != 0) == inside ? 0.0F : INFINITY; });
  for (int axis = 0; axis < 3; ++axis) {
    if (set.size[axis] > 1 && std::isfinite(spacing[axis]))
      squares = nearest_along(loops, squares, axis, spacing[axis], reach);
  }
  return squares;
}

/// With a margin for rounding, so that a voxel at just this distance is within it.
inline float squared_limit(double distance) { return static_cast<float>(distance * distance * (1 + 1e-5)); }

/// The voxels whose centres lie within `distance` of one in the set.
template <class Loops>
Mask<Loops> dilated(Loops& loops, MaskView set, Vec3 spacing, double distance) {
  const auto all = squared_distances(loops, set, true, spacing, distance);
  const VolumeView<float> squares = all;
  const float limit = squared_limit(distance);
  return where(loops, set.size, [=] TESSERA_BODY(Voxel at) { return squares[at] <= limit; });
}

/// Those of the set that lie further than `distance` from any outside it. The edge of the grid erodes nothing.
template <class Loops>
Mask<Loops> eroded(Loops& loops, MaskView set, Vec3 spacing, double distance) {
  const auto all = squared_distances(loops, set, false, spacing, distance);
  const VolumeView<float> squares = all;
  const float limit = squared_limit(distance);
  return where(loops, set.size, [=] TESSERA_BODY(Voxel at) { return squares[at] > limit; });
}

template <class Loops>
Mask<Loops> closed(Loops& loops, MaskView set, Vec3 spacing, double distance) {
  return eroded(loops, dilated(loops, set, spacing, distance), spacing, distance);
}

template <class Loops>
Mask<Loops> both(Loops& loops, MaskView a, MaskView b) {
  return where(loops, a.size, [=] TESSERA_BODY(Voxel at) { return a[at] != 0 && b[at] != 0; });
}

template <class Loops>
Mask<Loops> without(Loops& loops, MaskView a, MaskView b) {
  return where(loops, a.size, [=] TESSERA_BODY(Voxel at) { return a[at] != 0 && b[at] == 0; });
}

template <class Loops>
Mask<Loops> outside(Loops& loops, MaskView set) {
  return where(loops, set.size, [=] TESSERA_BODY(Voxel at) { return set[at] == 0; });
}

}  // namespace tessera::compute
