#include "core/methods/filter/steps.hpp"
#include "cuda/backends.hpp"
#include "cuda/runtime/loops.cuh"

namespace tessera::gpu {

filter::Filtered filterer(const Image& image, const filter::Params& params, Context& context) {
  return filter::filter_on<GpuLoops>(image, params, context);
}

}  // namespace tessera::gpu
