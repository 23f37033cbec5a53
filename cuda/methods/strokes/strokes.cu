#include "core/methods/strokes/segment.hpp"
#include "cuda/backends.hpp"
#include "cuda/runtime/loops.cuh"

namespace tessera::gpu {

strokes::Result strokes_segmenter(const Image& image, const strokes::Drawing& drawing, const strokes::Solution* earlier,
                                  Context& context) {
  return strokes::segment<GpuLoops>(image, drawing, earlier, context);
}

}  // namespace tessera::gpu
