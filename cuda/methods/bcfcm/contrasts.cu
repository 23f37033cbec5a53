#include "core/methods/bcfcm/joining.hpp"
#include "cuda/backends.hpp"
#include "cuda/runtime/loops.cuh"

namespace tessera::gpu {

bcfcm::Result bcfcm_joiner(const std::vector<bcfcm::Result>& alone, const bcfcm::Params& params, Context& context) {
  return bcfcm::join<GpuLoops>(alone, params, context);
}

}  // namespace tessera::gpu
