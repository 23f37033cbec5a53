#include "core/methods/objects/measuring.hpp"
#include "core/task/cpu_loops.hpp"

namespace tessera::objects {

Measures measure_on_cpu(const Image& image, const Objects& objects, const Plan& plan, Context& context) {
  return Measuring<compute::CpuLoops>(image, objects, plan, context).run();
}

}  // namespace tessera::objects
