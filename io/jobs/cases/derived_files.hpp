#pragma once

#include "core/task/task.hpp"
#include "io/file/path.hpp"

namespace tessera::io {

/// The table and the polygons that a run made of one of its files of labels. Any other file has none.
class DerivedFiles {
 public:
  /// The tasks must outlive it.
  DerivedFiles(const Path& labels_file, std::span<const Task> tasks);

  /// Those that are there.
  std::vector<Path> paths() const;
  /// What to save as CSV, for a table of the labels that the file now has with the columns of the run's own.
  Data for_table(const Labels& labels, Context& context) const;
  /// Writes them again, for the labels that the file now has. A map's table of accuracy keeps only the areas, since
  /// nothing has checked the corrected map. Throws Error if the user has edited the polygons.
  void renew(const Labels& labels, const Image& scan, Context& context) const;

 private:
  /// The file's labels among the other levels that share its polygons, from fine to coarse and with their parents.
  struct Levels {
    std::vector<Labels> all;
    std::optional<std::size_t> own;
  };

  Levels levels_around(const Labels& labels, Context& context) const;
  Data rows_of(const Levels& levels) const;

  Path labels_file_, table_, polygons_;
  const Output* output_ = nullptr;
};

}  // namespace tessera::io
