#pragma once

#include "core/methods/objects/finding.hpp"
#include "core/task/task.hpp"

namespace tessera::objects {

Task task(Engines on_gpu);

/// For `Task::one_thread_ms` of a task that finds and measures objects.
double finding_ms(const Request& request);

}  // namespace tessera::objects
