// A scene that is too large for memory, in small: blocks of it side by side, on which a task can be calibrated.
#pragma once

#include "io/jobs/load/large_scene.hpp"

namespace tessera::io {

/// The same job on such a mosaic of about this many pixels at most. Its blocks are those that hold samples, or without
/// any, scattered ones. Of the job's other data only those samples and any texts are passed on.
Job job_on_sample_mosaic(const Job& job, const LargeScene& scene, std::int64_t pixels,
                         std::vector<std::string>& warnings, Context& context);

}  // namespace tessera::io
