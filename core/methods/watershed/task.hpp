#pragma once

#include "core/methods/watershed/watershed.hpp"
#include "core/task/task.hpp"

namespace tessera::watershed {

Task task(BackendFactory gpu_backend);

}  // namespace tessera::watershed
