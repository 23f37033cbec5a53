// A scene that is too large for memory, for a task that looks only at each pixel's surroundings.
#pragma once

#include "io/jobs/streaming/streaming.hpp"

namespace tessera::io {

/// Runs a `Windowed` task on blocks with their margins. It stages the labels, a table of the classes' areas, and a
/// preview of the scene's middle.
FinishedJob stream_windowed(const Job& job, const LargeScene& scene, ResultsFolder& folder, const RunInMemory& run,
                            Context& context);

}  // namespace tessera::io
