#include "core/methods/brain/steps_on.hpp"
#include "cuda/backends.hpp"
#include "cuda/methods/voxels/loops.cuh"

namespace tessera::gpu {

brain::Engines brain_engines() {
  return {brain::steps_on<VoxelLoops>(), watershed_backend, bcfcm_backend, fluid_backend};
}

}  // namespace tessera::gpu
