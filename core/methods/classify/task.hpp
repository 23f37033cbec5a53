#pragma once

#include "core/methods/objects/finding.hpp"
#include "core/task/task.hpp"

namespace tessera::classify {

Task task(objects::Engines on_gpu);

}  // namespace tessera::classify
