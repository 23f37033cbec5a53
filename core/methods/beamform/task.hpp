#pragma once

#include "core/methods/soundspeed/backend.hpp"
#include "core/task/task.hpp"

namespace tessera::beamform {

Task task(soundspeed::BackendFactory gpu_backend);

}  // namespace tessera::beamform
