#include "core/methods/track/following.hpp"
#include "cuda/backends.hpp"
#include "cuda/runtime/loops.cuh"

namespace tessera::gpu {

track::Followed tracker(const track::Problem& problem, Context& context) {
  return track::follow_on<GpuLoops>(problem, context);
}

}  // namespace tessera::gpu
