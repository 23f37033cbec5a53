#include "core/methods/brain/steps_on.hpp"
#include "cuda/backends.hpp"
#include "cuda/runtime/loops.cuh"

namespace tessera::gpu {

brain::Engines brain_engines() {
  return {brain::steps_on<GpuLoops>(), watershed_backend, bcfcm_backend, registration_backend};
}

}  // namespace tessera::gpu
