#include "core/methods/compare/ruler.hpp"
#include "cuda/backends.hpp"
#include "cuda/methods/voxels/loops.cuh"

namespace tessera::gpu {

std::vector<float> compare_ruler(const std::vector<Voxel>& from, const std::vector<Voxel>& to, Extent size, Vec3 sides,
                                 Context& context) {
  return compare::measure<VoxelLoops>(from, to, size, sides, context);
}

}  // namespace tessera::gpu
