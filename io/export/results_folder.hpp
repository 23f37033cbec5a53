#pragma once

#include <optional>
#include <vector>

#include "io/atomic_file.hpp"

namespace tessera::io {

/// The folder of one run. It ends up with that run's files and the user's own, and never with a mix of two runs.
/// Until `commit`, an earlier run's results stay whole.
class ResultsFolder {
 public:
  /// Makes the folder and claims it. Throws Error if it cannot be written to, or another command has it.
  explicit ResultsFolder(Path path);
  /// A folder that it made and that is still empty goes again.
  ~ResultsFolder();
  ResultsFolder(const ResultsFolder&) = delete;
  ResultsFolder& operator=(const ResultsFolder&) = delete;

  const Path& path() const { return path_; }
  /// Where this run's files are to be written.
  const Path& staging() const { return staging_->path(); }
  std::vector<std::string> staged() const;

  /// Replaces the earlier run's files by the staged ones, and report.json last. That must list the others under
  /// `files`. Throws Error, with nothing changed, if it would overwrite one of `inputs`; nor is any of those removed.
  void commit(const std::vector<Path>& inputs);

 private:
  Path path_;
  bool made_ = false;
  std::unique_ptr<FILE, int (*)(FILE*)> lock_{nullptr, std::fclose};
  std::optional<Temporary> staging_;
};

/// The folders within one that hold the steps of the recipe whose results are there.
std::vector<Path> step_folders(const Path& folder);

/// Removes the results in a folder, and those of its steps, but none of `inputs` nor any other file.
void clear_results(const Path& folder, const std::vector<Path>& inputs);

}  // namespace tessera::io
