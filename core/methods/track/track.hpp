// Labels followed through a cine by optical flow.
//
// Each frame is registered to the one before it by the intensity difference, with the demons force of Thirion (1998)
// averaged over a window as Lucas and Kanade (1981) do, from coarse to fine. The pairs do not depend on each other, so
// they are registered together. Their maps are composed, and a label's signed distance is resampled once through the
// whole. Between two key frames, or round a cycle back to the same one, the distances from both sides are blended.
#pragma once

#include <map>

#include "core/image/image.hpp"
#include "core/task/context.hpp"

namespace tessera::track {

/// How a part of a cine is worked on. Its axes are reordered so that one of thick slices comes last.
struct Lattice {
  Extent stored;              ///< The part as the cine has it.
  Voxel axes{0, 1, 2};        ///< For each working axis, the stored one.
  Extent size;                ///< The part along the working axes.
  Vec3 spacing;               ///< Likewise.
  Voxel shrink{1, 1, 1};      ///< Its voxels in one of those on which motion is found.
  bool through_plane = true;  ///< Motion along the last axis is followed too.

  Extent coarse() const { return {ceil_div(size.x, shrink.x), ceil_div(size.y, shrink.y), ceil_div(size.z, shrink.z)}; }
  TESSERA_HD std::int64_t stored_offset(Voxel at) const {
    return at.x * stored.stride(axes.x) + at.y * stored.stride(axes.y) + at.z * stored.stride(axes.z);
  }
};

/// Labels that have the same key frames.
struct Problem {
  Image cine;  ///< The part around them.
  Lattice lattice;
  int labels = 0;
  std::map<int, Image> keys;  ///< On that part: uint8, with the labels numbered from 1.
};

struct Followed {
  Image labels;         ///< Like the keys, for every frame. The key frames are left empty.
  bool cyclic = false;  ///< The last frame leads on to the first.
  /// For each frame: the voxels to which the ways from the key frames on either side give different labels.
  std::vector<std::int64_t> disputed;
};

/// Gives the same labels on either device.
using Tracker = Followed (*)(const Problem&, Context&);

Followed follow_on_cpu(const Problem& problem, Context& context);

}  // namespace tessera::track
