#pragma once

// The waves of channel data in bare arrays. The recording's probe, speed and size must have been set.

#include <span>

#include "core/image/recording.hpp"

namespace tessera::io {

/// Steered by angles in degrees. The record's clock starts as the probe's centre fires, or else its earliest element.
std::vector<Wave> plane_waves(const Recording& recording, const std::vector<double>& angles, bool from_centre);

/// One from each element in turn, whose firing starts the record's clock.
std::vector<Wave> element_waves(const Recording& recording);

/// The plane, diverging or focused waves that firing delays make. Those are in seconds on the record's clock, by
/// element and then wave, and NaN for a silent element. Throws Error if they make none of these.
std::vector<Wave> delayed_waves(const Recording& recording, std::span<const float> delays);

}  // namespace tessera::io
