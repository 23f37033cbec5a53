#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/base/text.hpp"
#include "io/formats/tables/rows.hpp"

namespace tessera::io {

struct Manifest {
  struct Case {
    std::string name;                          ///< Of its folder.
    std::map<std::string, std::string> cells;  ///< Those that are filled in, by column.

    std::string operator[](const std::string& column) const { return cells.contains(column) ? cells.at(column) : ""; }
    /// In lower case. A row that names a recipe need not say so twice.
    std::string task() const {
      return !cells.contains("task") && cells.contains("recipe") ? "recipe" : in_lower_case((*this)["task"]);
    }
  };
  std::vector<std::string> columns;  ///< Spelt as flags are, without the case's name and notes.
  std::vector<Case> cases;
  bool comma_separated = true;
};

/// Throws an Error that names the file and the cause unless it has a `task` or `recipe` column, cases, and a usable
/// name for each.
Manifest read_manifest(const Path& path);

}  // namespace tessera::io
