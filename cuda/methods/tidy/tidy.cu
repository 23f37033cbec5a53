#include "core/methods/tidy/volumes.hpp"
#include "cuda/backends.hpp"
#include "cuda/runtime/loops.cuh"

namespace tessera::gpu {

tidy::Steps tidy_steps() { return tidy::steps_on<GpuLoops>(); }

}  // namespace tessera::gpu
