#include "core/methods/compare/surface_distance.hpp"
#include "cuda/backends.hpp"
#include "cuda/runtime/loops.cuh"

namespace tessera::gpu {

std::vector<float> compare_ruler(const std::vector<Voxel>& from, const std::vector<Voxel>& to, Extent size, Vec3 sides,
                                 Context& context) {
  return compare::measure<GpuLoops>(from, to, size, sides, context);
}

}  // namespace tessera::gpu
