#pragma once

#include "core/methods/fluid/fluid.hpp"
#include "core/task/task.hpp"

namespace tessera::fluid {

Task task(BackendFactory gpu_backend);

}  // namespace tessera::fluid
