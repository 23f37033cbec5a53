#include "core/methods/tidy/volumes.hpp"
#include "cuda/backends.hpp"
#include "cuda/methods/voxels/loops.cuh"

namespace tessera::gpu {

tidy::Steps tidy_steps() { return tidy::steps_on<VoxelLoops>(); }

}  // namespace tessera::gpu
