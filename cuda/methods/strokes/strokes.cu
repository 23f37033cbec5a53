#include "core/methods/strokes/segment.hpp"
#include "cuda/backends.hpp"
#include "cuda/methods/voxels/loops.cuh"

namespace tessera::gpu {

strokes::Result strokes_segmenter(const Image& image, const strokes::Drawing& drawing, const strokes::Solution* earlier,
                                  Context& context) {
  return strokes::segment<VoxelLoops>(image, drawing, earlier, context);
}

}  // namespace tessera::gpu
