// A row of a manifest as the job that it stands for.
#pragma once

#include "io/jobs/batch/manifest.hpp"
#include "io/jobs/recipe/plan.hpp"

namespace tessera::io {

struct CaseWork {
  /// The output of a conversion is a name in the case's folder.
  std::variant<Job, RecipePlan> work;
  std::vector<Path> files;  ///< All that it reads.
};

/// Returns a warning for each column that no task, conversion or named recipe has a use for. Throws Error for one that
/// seems to be misspelt.
std::vector<std::string> drop_unknown_columns(Manifest& manifest, const Path& base, std::span<const Task> tasks);

/// Files are taken to be relative to `base`. Throws Error or UsageError for a cell that does not suit the task.
CaseWork work_for(const Manifest::Case& one, const Manifest& manifest, const Path& base, std::span<const Task> tasks);

}  // namespace tessera::io
