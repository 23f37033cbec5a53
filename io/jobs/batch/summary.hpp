// The files in which a batch speaks of all its cases.
#pragma once

#include <map>

#include "core/task/task.hpp"
#include "io/jobs/batch/manifest.hpp"

namespace tessera::io {

/// Throws Error if one of them in the batch's folder is the user's, or is the manifest.
void require_own_summary(const Path& folder, const Path& manifest_file);

/// A row for every case, whichever process ran it, with the results of its report as columns; and likewise the cohort's
/// table of labels and its page. `unrecorded` has the causes of failures that are in no case's record, by its name.
void write_summary(const Path& folder, const Manifest& manifest, const std::map<std::string, std::string>& unrecorded,
                   std::span<const Task> tasks);

}  // namespace tessera::io
