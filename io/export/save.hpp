#pragma once

#include "core/task/runner.hpp"
#include "io/open.hpp"
#include "io/path.hpp"

namespace tessera::io {

/// Throws UsageError unless `save_layer` knows the ending.
void check_ending(const Path& path);

/// Whether the ending is one of a format that holds only labels.
bool is_for_labels(const Path& path);

/// Writes a layer in the format that the name's ending says. Tables and polygons carry the means and deviations of
/// `intensities`.
void save_layer(const Layer& layer, const Image& intensities, const Path& path, const std::stop_token& stop = {});

/// Throws Error if writing `output` would replace one of `inputs`.
void protect_inputs(const Path& output, const std::vector<Path>& inputs);

/// Writes a task's layers and tables, preview.png and, last, report.json into a folder, and returns their names.
/// `opening` is how the first input was opened.
std::vector<std::string> save_outcome(const Task& task, const Request& request, const Outcome& outcome,
                                      const Path& folder, const std::stop_token& stop = {},
                                      const OpenOptions& opening = {});

}  // namespace tessera::io
