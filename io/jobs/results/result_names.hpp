// What a task's files are called, which is known before it runs.
#pragma once

#include "core/task/file_choice.hpp"
#include "io/jobs/results/finished_job.hpp"
#include "io/jobs/results/results_folder.hpp"

namespace tessera::io {

/// The file of one of an output's levels, which count from 0: `stem`, `stem_2` and so on, with an ending.
std::string level_file(const std::string& stem, std::size_t level, const std::string& ending);

/// The file of a level of an output's product, for the task's first input. `number` is the product's own.
std::string product_file(const Output& output, int number, std::size_t level, const Image& input);

/// Whether an output's outlines are written too.
bool has_polygons(const Output& output, const Image& input);

/// The DICOM report of the lesions at one input's visit, or nothing if there is none.
std::string visit_report_file(const Task& task, const Request& request, std::size_t input);

/// Spares the request's inputs, and throws Error if a file that it will write or displace is one of those or the
/// user's, and UsageError if one that is chosen is none of its own. Of the first input it needs only the grid and the
/// metadata.
void reserve_results(const Task& task, const Request& request, const FileChoice& only, ResultsFolder& folder);

/// The same as far as it can be told before the inputs are read: for the files that every run of the task writes.
void reserve_usual_results(const Task& task, const FileChoice& only, ResultsFolder& folder);

/// Throws UsageError unless a conversion can write a file or a folder of this name among results.
void check_export_name(const std::string& name);

/// Without the slash that a folder's name may end in.
std::string bare_name(const std::string& name);

/// Where the export of this name goes. Throws Error if it, or the report that goes with it, would replace a file of the
/// user's.
Destination reserve_export(const std::string& name, ResultsFolder& folder);

}  // namespace tessera::io
