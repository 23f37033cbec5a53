#include "core/methods/brain/steps_on.hpp"
#include "core/task/cpu_loops.hpp"

namespace tessera::brain {

Steps cpu_steps() { return steps_on<compute::CpuLoops>(); }

}  // namespace tessera::brain
