// An object through the slices of a volume or the frames of a cine, as SAM 2 follows one through a video.
#pragma once

#include "core/methods/prompt/segmenter.hpp"

namespace tessera::prompt {

enum class Through : std::uint8_t { none, slices, frames };

/// The object in each slice or frame that it reaches, by their numbers. It goes both ways from `start`, and ends where
/// the network loses it, or its outline misses the last. `advanced` is told how far it has come, from 0 to 1.
std::map<int, Patch> follow(Segmenter& segmenter, const Outline& start, Through through, Interval reach,
                            const std::function<void(double)>& advanced);

}  // namespace tessera::prompt
