#pragma once

#include "core/task/run_task.hpp"

namespace tessera {

/// What a run said besides its layers. It is saved with them.
struct RunReport {
  /// A table or a text, and what its output was called.
  struct Item {
    std::string name, title;
    bool is_curve = false;
    Table table{};
    std::optional<std::string> words{};
  };

  std::uint64_t id = 0;  ///< Its layers have this as their `Origin::report`.
  std::string task, title, summary;
  bool has_layers = false;
  std::vector<std::string> warnings{};
  Table figures{};  ///< Their keys, and their values in words.
  std::vector<Item> items{};
  std::vector<Run> runs{};
  std::optional<Agreement> agreement{};
  Arguments chosen{};  ///< Not saved.
};

/// With a new id.
RunReport report_of(const Task& task, const Outcome& outcome);

}  // namespace tessera
