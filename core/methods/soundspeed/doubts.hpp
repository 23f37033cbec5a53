#pragma once

// Reasons not to trust an estimate. Each function gives one, or nothing.

#include "core/methods/soundspeed/soundspeed.hpp"

namespace tessera::soundspeed {

std::string doubt_about_curve(const Result& result);
std::string doubt_about_waves(const Result& result, const Params& params, const Recording& recording);
std::string doubt_about_medium(const Result& result, const Params& params, const Recording& recording);
std::string doubt_about_parts(const Result& result);
std::string doubt_about_frames(const Image& frames, const std::vector<Texture>& textures);

}  // namespace tessera::soundspeed
