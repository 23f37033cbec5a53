#include "core/methods/brain/steps_on.hpp"
#include "core/methods/voxels/cpu_loops.hpp"

namespace tessera::brain {

Steps cpu_steps() { return steps_on<voxels::CpuLoops>(); }

}  // namespace tessera::brain
