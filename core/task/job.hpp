// What every front hands to the runner.
#pragma once

#include "core/task/file_choice.hpp"
#include "core/task/run_task.hpp"
#include "core/task/source.hpp"

namespace tessera {

/// A task with its arguments, and with where its data is to come from. Nothing has been read yet.
struct Job {
  const Task* task = nullptr;
  /// By port: the name of an input, or of a parameter that takes data. None is empty.
  std::map<std::string, std::vector<Source>> sources{};
  Arguments arguments{};           ///< Those that were given, and take no data.
  std::filesystem::path output{};  ///< For a conversion: the file to write.
  RunOptions options{};
  Purpose purpose{};
  FileChoice only{};
  std::set<std::string> passed_on{};  ///< Outputs that later work takes, whether or not their files are wanted.

  /// The source of one of the task's inputs.
  const Source& input(std::size_t index = 0) const { return sources.at(task->inputs.at(index).name).at(0); }
  /// The first source of a port, or null.
  const Source* find(const std::string& port) const;
};

/// The job for data that is all in memory.
Job job_for(const Task& task, const Request& request, const RunOptions& options = {});

/// All arguments, with the defaults, and for data just its name. Throws UsageError for any that the task does not
/// allow, so a mistyped value is caught before a file is read.
Arguments named_arguments(const Job& job);

/// Those that are in no chosen file, and are not passed on.
std::set<std::string> unwanted_outputs(const Job& job);

/// What the flags that choose an image for a port start with: nothing for the first input, else its name and a dash.
inline std::string flag_prefix(const Task& task, const std::string& port) {
  return port == task.inputs.at(0).name ? "" : port + "-";
}

/// Every file that the job names, its output aside.
std::vector<std::filesystem::path> files_named_by(const Job& job);
std::vector<std::filesystem::path> files_named_by(const Source& source);

}  // namespace tessera
