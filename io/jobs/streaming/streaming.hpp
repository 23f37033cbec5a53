// A task on a scene that is too large for memory: out of core, a strip of rows at a time.
#pragma once

#include "io/jobs/load/large_scene.hpp"
#include "io/jobs/results/finished_job.hpp"
#include "io/jobs/results/results_folder.hpp"

namespace tessera::io {

/// Whether a box of a scene, its labels and their polygons are sure not to fit into this many bytes together.
bool needs_streaming(const Image& scene, Extent box, std::int64_t room);

/// Throws Error unless the job can be streamed within this many bytes.
void require_streamable(const Job& job, const Image& scene, Extent box, std::int64_t room);

/// Runs a job whose first input is in memory.
using RunInMemory = std::function<FinishedJob(const Job&, Context&)>;

/// Calibrates the task on a sample of the scene, runs it strip by strip, and stages its outputs with voxels and its
/// preview in the folder.
FinishedJob stream(const Job& job, const LargeScene& scene, ResultsFolder& folder, const RunInMemory& run,
                   Context& context);

}  // namespace tessera::io
