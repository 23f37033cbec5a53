#pragma once

#include "core/methods/watershed/backend.hpp"
#include "cuda/labels/bits.cuh"

namespace tessera::gpu {

/// The values across the faces of a voxel, as `read(offset)` gives them.
template <class Read>
__device__ __forceinline__ void read_around(Extent size, Voxel at, const Read& read, watershed::Around& around) {
  TESSERA_UNROLL
  for (int face = 0; face < face_count; ++face) {
    around[face] = size.contains(across_face(at, face)) ? read(size.offset(at) + face_step(size, face)) : no_value;
  }
}

struct Basins {
  Label count = 0;
  DeviceArray<Label> of_voxel;
  DeviceArray<watershed::Lake> lakes;  ///< By basin.
};

Basins find_basins(Extent size, const float* relief, const Context& context);

/// The basins' minimum spanning forest by rising pass, with its extinctions.
DeviceArray<Merge> find_merges(Extent size, const float* relief, const Basins& basins, const Context& context);

/// Replaces each voxel's basin by its region, as `cut_by` would number them. Returns how many regions there are.
Label cut_tree(Basins& basins, const DeviceArray<Merge>& tree, const CutRule& rule);

}  // namespace tessera::gpu
