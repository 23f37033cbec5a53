#pragma once

#include "core/bcfcm/bcfcm.hpp"
#include "core/task/task.hpp"

namespace tessera::bcfcm {

/// `gpu_backend` may be null in a program that never runs on a GPU.
Task task(BackendFactory gpu_backend);

}  // namespace tessera::bcfcm
