#include "core/methods/strokes/segment.hpp"
#include "core/task/cpu_loops.hpp"

namespace tessera::strokes {

Result segment_on_cpu(const Image& image, const Drawing& drawing, const Solution* earlier, Context& context) {
  return segment<CpuLoops>(image, drawing, earlier, context);
}

}  // namespace tessera::strokes
