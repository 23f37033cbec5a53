#pragma once

#include "core/methods/soundspeed/backend.hpp"
#include "core/task/task.hpp"

namespace tessera::soundspeed {

Task task(BackendFactory gpu_backend);

}  // namespace tessera::soundspeed
