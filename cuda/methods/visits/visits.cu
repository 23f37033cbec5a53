#include "core/methods/visits/subtraction.hpp"
#include "cuda/backends.hpp"
#include "cuda/runtime/loops.cuh"

namespace tessera::gpu {

visits::Engines visits_engines() { return {brain_engines(), visits::shrink<GpuLoops>, visits::subtract<GpuLoops>}; }

}  // namespace tessera::gpu
