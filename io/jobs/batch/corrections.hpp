// Results that people have corrected since their batch ran.
#pragma once

#include "core/task/task.hpp"
#include "io/jobs/batch/cohort.hpp"

namespace tessera::io {

/// Finds the case's labels that have been edited, with any program, and measures and draws them again in a folder
/// beside them. That is done once for each edit. What cannot be done becomes a warning of the case's.
void take_corrections(CaseState& one, const Path& case_folder, std::span<const Task> tasks);

}  // namespace tessera::io
