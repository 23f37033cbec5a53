// What the History tab says of a run.
#pragma once

#include "core/document/layer.hpp"
#include "core/task/run_task.hpp"

namespace tessera::ui {

/// "12 ms on NVIDIA H100; 95 ms on 16 CPU threads".
std::string timing_words(const std::vector<Run>& runs);

/// For a run that has just ended, on an opened image among the layers. It has no record yet.
PastRun past_run_of(const std::vector<Layer>& layers, LayerId source, const Task& task, const Request& request,
                    const Outcome& outcome);

}  // namespace tessera::ui
