#pragma once

#include "core/task/file_choice.hpp"
#include "core/task/job.hpp"
#include "io/file/path.hpp"

namespace tessera::io {

/// A job that has run, with all that it takes to write its results and its report.
struct FinishedJob {
  const Task* task = nullptr;
  Request request{};  ///< Of a conversion, only the name of its input.
  Outcome outcome{};  ///< A conversion's one product is what it carried or wrote, unless that was points.
  std::map<std::string, OpenOptions> options{};  ///< How the files were opened, by what their flags start with.
  std::vector<std::string> files{};              ///< Those that `Runner::run_into` has written.
  Path scan{};  ///< The absolute path of the image that its results lie over, if that is in a file.
  FileChoice only{};
  std::vector<Path> read{};  ///< The files that no output may replace, beyond those of the request.
  Image reference{};         ///< For a conversion: the image that its product lies on.

  /// It was streamed, so its outputs with voxels are not among its products, and its first input is only a sample of
  /// the scene.
  bool in_strips = false;
  std::map<std::string, std::string> streamed{};  ///< The files of those outputs, which are staged already.
};

/// The doubts about a file, each after its name.
std::vector<std::string> warnings_about(const NamedData& given);

/// The doubts about every file of a request, whichever flag gave it. Only the first input's come without its name.
std::vector<std::string> warnings_of(const Request& request);

/// Those, and then those about the result.
std::vector<std::string> warnings_of(const FinishedJob& finished);

/// The names of its inputs, and all the files that they were read from.
std::vector<Path> files_read_for(const Request& request);
std::vector<Path> files_read_for(const FinishedJob& finished);

}  // namespace tessera::io
