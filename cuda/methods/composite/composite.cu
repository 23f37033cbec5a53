#include "core/methods/composite/steps.hpp"
#include "cuda/backends.hpp"
#include "cuda/runtime/loops.cuh"

namespace tessera::gpu {

composite::Composite compositor(const Image& series, const composite::Plan& plan, Context& context) {
  return composite::composite_on<GpuLoops>(series, plan, context);
}

}  // namespace tessera::gpu
