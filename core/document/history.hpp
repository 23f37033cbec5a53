// Where the data of a run came from, so that the history can be repeated.
#pragma once

#include "core/document/workspace.hpp"
#include "core/task/task.hpp"

namespace tessera {

/// What repeats a request that was made from these layers. It reads all of any data that is in no file and from no run,
/// so the window calls it from a job.
RunRecord run_record_of(const Task& task, const Request& request, const std::vector<Layer>& layers);

/// How a run would refer to a layer.
InputRef reference_to(const Layer& layer);

/// Whether labels by hand are just what a copy or a clean-up made them, with no edit before or since.
bool is_unedited(const Layer& by_hand);

/// What repeats a clean-up of the labels by hand, on their basis and so without any edits. Nothing if they have none.
std::optional<RunRecord> clean_up_record_of(const Task& task, const Request& request, const Layer& by_hand,
                                            const std::vector<Layer>& layers);

/// Marks the layers as the products of that run.
void mark_products(std::vector<Layer>& layers, const RunRecord& record);

/// The layer that still holds what a run took by its fingerprint, or null.
const Layer* layer_holding(const InputRef& taken, const std::vector<Layer>& layers);

}  // namespace tessera
