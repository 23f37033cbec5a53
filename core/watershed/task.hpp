#pragma once

#include "core/task/task.hpp"
#include "core/watershed/watershed.hpp"

namespace tessera::watershed {

Task task(BackendFactory gpu_backend);

}  // namespace tessera::watershed
