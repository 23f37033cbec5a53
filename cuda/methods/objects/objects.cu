#include "core/methods/objects/measuring.hpp"
#include "cuda/backends.hpp"
#include "cuda/runtime/loops.cuh"

namespace tessera::gpu {

objects::Measures objects_measurer(const Image& image, const objects::Objects& given, const objects::Plan& plan,
                                   Context& context) {
  return objects::Measuring<GpuLoops>(image, given, plan, context).run();
}

}  // namespace tessera::gpu
