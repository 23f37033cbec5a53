// Corrected labels go back into the file that they came from.
#pragma once

#include "core/labels/labels.hpp"
#include "core/task/context.hpp"
#include "core/task/task.hpp"
#include "io/file/path.hpp"

namespace tessera::io {

/// Whether its format can be written as it is read: a volume of one file or .mhd, GeoTIFF, PNG, or DICOM.
bool can_save_back(const Path& file);

struct SavedBack {
  bool changed = false;         ///< Otherwise the file had these labels already, and was left alone.
  Path earlier{};               ///< The copy of what the file held, unless it is new.
  std::vector<Path> renewed{};  ///< Of a result: the table and the polygons that were made again.
  std::vector<std::string> warnings{};
};

/// Writes labels that lie on the grid of `scan`; several layers if they overlap. The file keeps its format and, as far
/// as they can hold the edits, its own grid and sample type. The earlier version is kept first. After an Error the
/// file is as it was. If it is the result of one of `tasks`, its table and its polygons follow it.
SavedBack save_back(const Path& file, const std::vector<Labels>& layers, const Image& scan, std::span<const Task> tasks,
                    Context& context);

}  // namespace tessera::io
