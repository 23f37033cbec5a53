#pragma once

#include "core/methods/track/track.hpp"
#include "core/task/task.hpp"

namespace tessera::track {

Task task(Tracker on_gpu);

}  // namespace tessera::track
