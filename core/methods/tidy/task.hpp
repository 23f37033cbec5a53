#pragma once

#include "core/methods/tidy/tidy.hpp"
#include "core/task/task.hpp"

namespace tessera::tidy {

Task task(Steps (*gpu_steps)());

}  // namespace tessera::tidy
