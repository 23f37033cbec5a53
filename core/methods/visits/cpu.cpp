#include "core/methods/visits/subtraction.hpp"
#include "core/task/cpu_loops.hpp"

namespace tessera::visits {

Engines cpu_engines() { return {brain::cpu_engines(), shrink<CpuLoops>, subtract<CpuLoops>}; }

}  // namespace tessera::visits
