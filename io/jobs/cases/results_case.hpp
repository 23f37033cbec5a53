// A folder of results as a case.
#pragma once

#include "io/jobs/cases/case.hpp"

namespace tessera::io {

/// If an image's file is named as one of this output's: the number after that name, as in "_2", which may be empty.
std::optional<std::string> level_in_name(const std::string& name, const Output& output);

bool is_results_folder(const Path& folder);

/// The results of a task, over its first input. Those of a recipe lie over the input of its last step with labels. If
/// the input is nowhere to be found, the case has its files but no scan.
Case results_case(const Path& folder, std::span<const Task> tasks);

/// The same for each input of a recipe that has results of its own; for a task just the one.
std::vector<Case> results_by_input(const Path& folder, std::span<const Task> tasks);

/// Empty while a result and its tables of names are as their run wrote them. Otherwise it changes with each edit.
std::string checksum_if_edited(const Path& result);

}  // namespace tessera::io
