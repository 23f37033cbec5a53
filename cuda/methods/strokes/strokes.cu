#include "core/methods/strokes/segment.hpp"
#include "cuda/backends.hpp"
#include "cuda/runtime/loops.cuh"

namespace tessera::gpu {

strokes::Result strokes_segmenter(const Image& image, const strokes::Drawing& drawing, const strokes::Params& params,
                                  Context& context) {
  return strokes::segment<GpuLoops>(image, drawing, params, context);
}

}  // namespace tessera::gpu
