#pragma once

// The paper's criterion: features of the sum and difference histograms of grey frames.

#include "core/methods/soundspeed/soundspeed.hpp"

namespace tessera::soundspeed {

/// The first channel, with the range of all frames together spread over 8 bits.
Image as_grey_levels(const Image& frames);

/// As many windows as fit, in the middle of the region. Throws Error if they cannot hold a pair.
Windows windows_for(const Params& params);

/// Each frame's texture, from those of its groups of windows.
std::vector<Texture> whole_frames(const std::vector<Texture>& groups, const Windows& windows);

/// Fills in the energy, contrast and mean of each frame.
void add_features(Result& result, const std::vector<Texture>& frames, const Windows& windows);

/// The score of each group of windows: its features, each over its largest value in `result`, by their weights.
std::vector<Mean> texture_scores(const Result& result, const std::vector<Texture>& groups, const Windows& windows,
                                 const std::array<double, 3>& weights);

}  // namespace tessera::soundspeed
