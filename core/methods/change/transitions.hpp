// Post-classification comparison: from-to classes and the transition matrix of two maps.
#pragma once

#include "core/task/task.hpp"

namespace tessera::change {

/// Whether both inputs are maps of classes, by the flag `classes` or by their looks.
bool compares_classes(const Request& request);

/// Classes are matched by name if both maps have names, and otherwise by number. The second map is read at the nearest
/// pixel. Throws Error if they have no ground in common.
TaskResult class_transitions(const Request& request);

}  // namespace tessera::change
