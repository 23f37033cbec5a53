#pragma once

#include "core/methods/compare/compare.hpp"
#include "core/task/task.hpp"

namespace tessera::compare {

Task task(Ruler gpu_ruler);

}  // namespace tessera::compare
