// A task on a scene that is too large for memory.
#pragma once

#include "io/commands/requests.hpp"
#include "io/export/results_folder.hpp"

namespace tessera::cli {

/// Whether the scene, the labels and their polygons are sure not to fit together.
bool needs_streaming(const io::LargeScene& scene);

/// Rehearses the task, runs it strip by strip, and writes its results into the folder. What it returns has only the
/// products without voxels.
Outcome stream_task(const Task& task, const io::TaskCommand& command, const io::LargeScene& scene,
                    const RunOptions& options, io::ResultsFolder& folder, Context& context);

}  // namespace tessera::cli
