#pragma once

#include "core/methods/registration/fluid.hpp"
#include "core/task/task.hpp"

namespace tessera::registration {

Task task(BackendFactory gpu_backend);

}  // namespace tessera::registration
