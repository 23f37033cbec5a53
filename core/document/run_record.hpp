// What the history keeps of a run, so that it can be repeated.
#pragma once

#include "core/document/run_report.hpp"
#include "core/document/statistics.hpp"
#include "core/task/source.hpp"

namespace tessera {

/// What a run was given for one of its inputs or parameters: a file, an earlier run's product, or else what only the
/// work holds.
struct InputRef {
  std::string port, name;
  std::optional<FileSource> file{};
  std::uint64_t run = 0;
  std::string product{};
  std::uint64_t fingerprint = 0;  ///< Of a layer that is neither, by which it is found again if it has not changed.
  std::optional<int> frame{};     ///< Of such a layer.
  std::optional<std::string> words{};  ///< A text, such as rules.
};

/// All that it takes to repeat a run.
struct RunRecord {
  std::uint64_t id = 0;
  std::string task;  ///< By its name.
  std::vector<InputRef> inputs{};
  /// The parameters that take no data, as the command line spells them. Saved work is read without the catalogue, which
  /// alone knows their types.
  std::vector<std::string> flags{};
  bool on_cpu = false;  ///< Although there was a GPU.
};

struct PastRun {
  std::string task, image, when, summary, timing, parameters;
  std::string command;  ///< Repeats it, with every parameter.
  std::vector<std::string> warnings{};
  std::optional<RunRecord> record{};
  LayerId source = 0;                                       ///< The opened image that `image` names.
  std::vector<std::shared_ptr<const RunReport>> reports{};  ///< One, or for a recipe one for each step.
};

}  // namespace tessera
