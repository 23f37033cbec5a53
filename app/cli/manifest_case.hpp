// A row of a manifest as the command that it stands for.
#pragma once

#include "app/cli/commands.hpp"
#include "io/batch/manifest.hpp"

namespace tessera::cli {

struct CaseCommand {
  const Task* task = nullptr;
  TaskCommand command;
  std::vector<io::Path> files;  ///< All that it reads.
};

/// Returns a warning for each column that no task has a use for. Throws Error for one that seems to be misspelt.
std::vector<std::string> drop_unknown_columns(io::Manifest& manifest);

/// Files are taken to be relative to `base`. Throws Error or UsageError for a cell that does not suit the task.
CaseCommand command_for(const io::Manifest::Case& one, const io::Manifest& manifest, const io::Path& base);

}  // namespace tessera::cli
