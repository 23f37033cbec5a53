#pragma once

#include "core/methods/multires/multires.hpp"
#include "core/task/task.hpp"

namespace tessera::multires {

Task task(BackendFactory gpu_backend);

}  // namespace tessera::multires
