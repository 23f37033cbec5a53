#pragma once

#include "core/methods/filter/filter.hpp"
#include "core/task/task.hpp"

namespace tessera::filter {

Task task(Filterer on_gpu);

}  // namespace tessera::filter
