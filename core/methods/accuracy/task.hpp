#pragma once

#include "core/task/task.hpp"

namespace tessera::accuracy {

/// `sample`, which draws the points that a map is checked at.
Task sampling_task();

/// `accuracy`, which estimates from those once they are labelled.
Task task();

}  // namespace tessera::accuracy
