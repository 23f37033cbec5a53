#pragma once

#include "core/methods/classify/run.hpp"
#include "core/task/task.hpp"

namespace tessera::classify {

Task task(Engines on_gpu);

}  // namespace tessera::classify
