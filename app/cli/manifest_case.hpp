// A row of a manifest as the command that it stands for.
#pragma once

#include "io/batch/manifest.hpp"
#include "io/recipes/plan.hpp"

namespace tessera::cli {

struct TaskCase {
  const Task* task = nullptr;
  io::TaskCommand command;
};

struct CaseCommand {
  /// The output of a conversion is the name of a file in the case's folder.
  std::variant<TaskCase, io::ConvertCommand, io::ApplyCommand, io::RecipePlan> command;
  std::vector<io::Path> files;  ///< All that it reads.
};

/// Returns a warning for each column that no task, conversion or named recipe has a use for. Throws Error for one that
/// seems to be misspelt.
std::vector<std::string> drop_unknown_columns(io::Manifest& manifest, const io::Path& base);

/// Files are taken to be relative to `base`. Throws Error or UsageError for a cell that does not suit the task.
CaseCommand command_for(const io::Manifest::Case& one, const io::Manifest& manifest, const io::Path& base);

}  // namespace tessera::cli
