#pragma once

#include "core/methods/instances/instances.hpp"
#include "core/task/task.hpp"

namespace tessera::instances {

Task task(Engines on_gpu);

}  // namespace tessera::instances
