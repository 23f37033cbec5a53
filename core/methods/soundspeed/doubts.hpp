#pragma once

// Reasons not to trust an estimate. Each function gives one, or nothing.

#include "core/methods/soundspeed/soundspeed.hpp"

namespace tessera::soundspeed {

std::string qc_of_curve(const Result& result);
std::string qc_of_waves(const Result& result, const Recording& recording);
std::string qc_of_medium(const Result& result, const Scan& scan);
/// Its interval must not cover the lag yet.
std::string qc_of_parts(const Result& result);
std::string qc_of_lag(const Result& result);
std::string qc_of_frames(const Image& frames, const std::vector<Texture>& textures);

}  // namespace tessera::soundspeed
