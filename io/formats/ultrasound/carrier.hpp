#pragma once

// What samples leave open about their carrier, settled by which reading focuses. The recording must have its waves.

#include "core/image/recording.hpp"

namespace tessera::io {

/// RF that was sampled below twice its frequency shows only an alias. This turns a measured frequency into the true
/// one.
void settle_alias(Recording& recording);

/// Some scanners store I - jQ, and no file says so. This conjugates such IQ, with a warning.
void settle_iq_sign(Recording& recording);

}  // namespace tessera::io
