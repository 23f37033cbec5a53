#include "core/methods/strokes/segment.hpp"
#include "core/task/cpu_loops.hpp"

namespace tessera::strokes {

Result segment_on_cpu(const Image& image, const Drawing& drawing, const Params& params, Context& context) {
  return segment<CpuLoops>(image, drawing, params, context);
}

}  // namespace tessera::strokes
