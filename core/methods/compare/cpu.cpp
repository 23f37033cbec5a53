#include "core/methods/compare/surface_distance.hpp"
#include "core/task/cpu_loops.hpp"

namespace tessera::compare {

std::vector<float> measure_on_cpu(const std::vector<Voxel>& from, const std::vector<Voxel>& to, Extent size, Vec3 sides,
                                  Context& context) {
  return measure<CpuLoops>(from, to, size, sides, context);
}

}  // namespace tessera::compare
