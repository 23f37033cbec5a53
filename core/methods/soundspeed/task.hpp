#pragma once

#include "core/methods/soundspeed/backend.hpp"
#include "core/task/task.hpp"

namespace tessera::soundspeed {

/// For `Parameter::from_drawing`. Channel data has no pixels of its own, so its regions are in mm.
Rectangle region_drawn(const Rectangle& drawn, const Image& picture, Kind input);

/// About how long one picture at one speed takes on one thread, in ms.
double picture_ms(const Recording& recording);

Task task(BackendFactory gpu_backend);

}  // namespace tessera::soundspeed
