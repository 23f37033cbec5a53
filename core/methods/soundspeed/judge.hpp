#pragma once

#include "core/methods/soundspeed/soundspeed.hpp"

namespace tessera::soundspeed {

/// One frame's speed among those of `params`: it settles the criterion and the lag, and says what is doubtful.
/// All but `Result::best` is filled in.
Result judge(const LoadedFrame& frame, const Params& params);

}  // namespace tessera::soundspeed
