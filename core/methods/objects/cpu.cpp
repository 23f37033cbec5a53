#include "core/methods/objects/measuring.hpp"
#include "core/methods/voxels/cpu_loops.hpp"

namespace tessera::objects {

Measures measure_on_cpu(const Image& image, const Objects& objects, const Plan& plan, Context& context) {
  return Measuring<voxels::CpuLoops>(image, objects, plan, context).run();
}

}  // namespace tessera::objects
