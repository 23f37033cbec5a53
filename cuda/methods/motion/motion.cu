#include "core/methods/motion/steps.hpp"
#include "cuda/backends.hpp"
#include "cuda/runtime/loops.cuh"

namespace tessera::gpu {

motion::Corrected motion_corrector(const Image& series, const motion::Params& params, Context& context) {
  return motion::correct_on<GpuLoops>(series, params, context);
}

}  // namespace tessera::gpu
