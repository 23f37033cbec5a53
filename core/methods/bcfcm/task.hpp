#pragma once

#include "core/methods/bcfcm/contrasts.hpp"
#include "core/task/task.hpp"

namespace tessera::bcfcm {

/// `gpu_backend` may be null in a program that never runs on a GPU.
Task task(BackendFactory gpu_backend, Joiner gpu_joiner = cpu_joiner);

}  // namespace tessera::bcfcm
