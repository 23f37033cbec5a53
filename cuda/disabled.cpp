// Stands in for the runtime when TESSERA_CUDA is off.

#include "cuda/gpu.hpp"
#include "cuda/tuning.hpp"

namespace tessera::gpu {

const GpuStatus& status() {
  static const GpuStatus none{false, {}, "this build has no GPU code (TESSERA_CUDA is off)"};
  return none;
}

void start() {}
void reserve_pinned_memory() {}
void forget_images() {}
Meter& device_memory() {
  static Meter unused;
  return unused;
}

Ceilings measure_ceilings() { return {}; }
std::int64_t reserved_bytes() { return 0; }

}  // namespace tessera::gpu
