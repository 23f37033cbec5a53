#pragma once

#include "core/methods/grow/grow.hpp"
#include "core/task/task.hpp"

namespace tessera::grow {

Task task(BackendFactory gpu_backend);

}  // namespace tessera::grow
