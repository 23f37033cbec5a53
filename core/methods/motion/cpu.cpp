#include "core/methods/motion/steps.hpp"
#include "core/task/cpu_loops.hpp"

namespace tessera::motion {

Corrected correct_on_cpu(const Image& series, const Params& params, Context& context) {
  return correct_on<compute::CpuLoops>(series, params, context);
}

}  // namespace tessera::motion
