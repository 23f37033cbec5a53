// The files that only the tasks with networks take.
#pragma once

#include "core/task/data.hpp"
#include "io/file/path.hpp"

namespace tessera::io {

/// The description of a network as JSON, with the whole path of its ONNX file as "file". `path` is that file, whose
/// description is NAME.json beside it if there is any; or a description that names it.
Text open_network(const Path& path);

/// A table of points and boxes. A column is of numbers if all its filled cells are.
Table read_prompt_table(const Path& path);

}  // namespace tessera::io
