// A dated series that is too large to hold, a block of pixels at a time.
#pragma once

#include "io/jobs/streaming/streaming.hpp"

namespace tessera::io {

/// Runs a pixelwise task block by block, and stages its images and its preview in the folder. They are the same as if
/// it had run on the whole.
FinishedJob stream_pixelwise(const Job& job, const LargeScene& series, ResultsFolder& folder, const RunInMemory& run,
                             Context& context);

/// The series as a scene of one frame, whose parts are the seasons that the task makes of it.
LargeScene seasons_as_scene(const Task& task, const LargeScene& series, Context& context);

}  // namespace tessera::io
