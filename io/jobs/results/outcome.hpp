#pragma once

#include "core/view/picture.hpp"
#include "io/jobs/results/result_names.hpp"

namespace tessera::io {

/// Writes a task's products, the tables and polygons that its outputs declare, preview.png and, last, report.json into
/// a folder, as far as they are chosen, and returns their names. Files that are staged there already count too, as a
/// conversion's is.
std::vector<std::string> save_outcome(const FinishedJob& finished, ResultsFolder& folder,
                                      const std::stop_token& stop = {});

/// The same without the commit.
void stage_outcome(const FinishedJob& finished, ResultsFolder& folder, const std::stop_token& stop);

/// The picture of a run, as its folder has it.
Picture preview_of(const Task& task, const Request& request, const TaskResult& result);

/// The image that a run's labels are measured on. A task on labels may be given one; otherwise there are no values.
Image measured_for(const Task& task, const Request& request);

/// Data with voxels; labels are also drawn over `under`, unless that is empty.
Picture picture_of(const Data& data, const Image& under, Context& context);

/// The input alone and under the results.
Picture preview_of(const Task& task, const Data& input, const TaskResult& result);

}  // namespace tessera::io
