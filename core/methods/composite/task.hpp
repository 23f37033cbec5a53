#pragma once

#include "core/methods/composite/composite.hpp"
#include "core/task/task.hpp"

namespace tessera::composite {

Task task(Compositor on_gpu);

}  // namespace tessera::composite
