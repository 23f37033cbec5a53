#pragma once

#include "core/methods/calculate/calculate.hpp"
#include "core/task/task.hpp"

namespace tessera::calculate {

Task task(Engines (*gpu_engines)());

}  // namespace tessera::calculate
