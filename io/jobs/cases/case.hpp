#pragma once

#include <vector>

#include "core/task/source.hpp"
#include "core/task/task.hpp"
#include "io/file/path.hpp"

namespace tessera::io {

/// A file that lies over a case's scan.
struct CaseFile {
  Path path;
  bool is_labels = true;
  std::string title{};  ///< Otherwise it goes by its name.
  Role role = Role::result;
  std::string table{};  ///< Of a result: the table of its labels, from the case's folder, whether or not it is there.
};

/// One image with its labels and results, none of which has been read yet.
struct Case {
  std::string name;
  FileSource scan{};              ///< Its path is empty if the case cannot be opened, and `remark` then says why.
  std::vector<CaseFile> files{};  ///< The first labels are those to edit.
  std::string key = name;         ///< It stays the same as files come and go, so reviews are kept under it.
  std::string remark{};           ///< What a batch or a manifest says of it.
  Path results{};                 ///< The folder, if it is one of results.
  Path preview{};
  std::string run{};        ///< Tells the results from those of another run.
  std::string doubt{};      ///< If its run called its own result not reliable, that and why.
  Path place_for_labels{};  ///< If it has none, and the other cases keep theirs in a folder: its own file there.
};

}  // namespace tessera::io
