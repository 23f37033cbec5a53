#include "core/methods/tidy/volumes.hpp"
#include "core/task/cpu_loops.hpp"

namespace tessera::tidy {

Steps cpu_steps() { return steps_on<CpuLoops>(); }

}  // namespace tessera::tidy
