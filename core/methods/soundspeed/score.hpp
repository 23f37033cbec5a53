#pragma once

// From what was measured at each speed to a score, its peak and that peak's interval.

#include "core/methods/soundspeed/soundspeed.hpp"

namespace tessera::soundspeed {

/// How a criterion of coherence weighs its pixels.
Weight weight_of(Criterion criterion);

/// Fills in the score, the speed and its interval, from the scores of the region's parts or of the targets.
void find_peak(Result& result, const std::vector<Mean>& parts);

/// Measures the texture of the frames that the back end holds. If that is the criterion, it finds the peak too.
std::vector<Texture> judge_texture(Result& result, Backend& backend);

}  // namespace tessera::soundspeed
