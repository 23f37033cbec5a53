// Stands in for the runtime when TESSERA_CUDA is off.

#include "cuda/gpu.hpp"

namespace tessera::gpu {

const GpuStatus& status() {
  static const GpuStatus none{false, {}, "this build has no GPU code (TESSERA_CUDA is off)"};
  return none;
}

void start() {}
void reserve_pinned_memory() {}
void forget_images() {}
void limit_memory(std::size_t /*bytes*/) {}

}  // namespace tessera::gpu
