// Where the data of a run came from, so that the history can be repeated.
#pragma once

#include "core/document/workspace.hpp"
#include "core/task/task.hpp"

namespace tessera {

/// What repeats a request that was made from these layers. It reads all of any data that is in no file and from no run,
/// so the window calls it from a job.
Repeat repeat_of(const Task& task, const Request& request, const std::vector<Layer>& layers);

/// Marks the layers as the products of that run.
void mark_products(std::vector<Layer>& layers, const Repeat& repeat);

/// The layer that still holds what a run took by its fingerprint, or null.
const Layer* layer_holding(const Taken& taken, const std::vector<Layer>& layers);

}  // namespace tessera
