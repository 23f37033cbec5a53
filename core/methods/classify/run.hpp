#pragma once

#include "core/methods/classify/voting.hpp"
#include "core/methods/objects/finding.hpp"
#include "core/task/task.hpp"

namespace tessera::classify {

/// The code of one device.
struct Engines {
  objects::Engines objects{};
  Voter voter = vote_on_cpu;
};

/// Finds and measures the objects, learns from the samples if there are any, and gives the outputs that the task
/// declares. The cache spares a later run on the same objects the first two steps.
TaskResult run(const Request& request, Engines engines, Context& context);

}  // namespace tessera::classify
