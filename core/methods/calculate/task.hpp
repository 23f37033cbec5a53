#pragma once

#include "core/methods/calculate/calculate.hpp"
#include "core/task/task.hpp"

namespace tessera::calculate {

Task task(Calculator on_gpu);

}  // namespace tessera::calculate
