#pragma once

#include <stop_token>

#include "core/methods/soundspeed/math.hpp"

namespace tessera::soundspeed {

/// Forms the beamformer's part at each of its speeds on the CPU, into its field or its intensity and coherence.
void form_pixels(const Beamformer& former, const std::stop_token& stop);

}  // namespace tessera::soundspeed
