#pragma once

#include "core/image/recording.hpp"

namespace tessera::io {

/// Takes the offset from each trace and silences dead and noisy elements, and samples that are not finite. What it has
/// silenced, and any clipping below the probe's own ringing, is added to the samples' warnings.
void clean_channels(Recording& recording);

}  // namespace tessera::io
