#pragma once

#include "core/task/runner.hpp"
#include "io/export/report.hpp"
#include "io/export/results_folder.hpp"

namespace tessera::io {

/// Writes a task's products, the tables and polygons that its outputs declare, preview.png and, last, report.json into
/// a folder, and returns their names.
std::vector<std::string> save_outcome(const Task& task, const Request& request, const Outcome& outcome,
                                      ResultsFolder& folder, const std::stop_token& stop = {},
                                      const InputFlags& flags = {});

}  // namespace tessera::io
