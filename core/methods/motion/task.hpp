#pragma once

#include "core/methods/motion/motion.hpp"
#include "core/task/task.hpp"

namespace tessera::motion {

Task task(Corrector on_gpu);

}  // namespace tessera::motion
