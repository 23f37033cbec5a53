// An object through the slices of a volume or the frames of a cine, as SAM 2 follows one through a video.
#pragma once

#include "core/methods/prompt/segmenter.hpp"

namespace tessera::prompt {

enum class Through : std::uint8_t { none, slices, frames };

struct Followed {
  std::map<int, Patch> outlines;  ///< By the number of the slice or frame.
  std::vector<int> necks{};       ///< The slices at which it may have passed into a neighbour.
};

/// Goes both ways from `start`, and ends where the network loses the object, or its outline leaves the last.
/// `advanced` is told how far it has come, from 0 to 1.
Followed follow(Segmenter& segmenter, const Outline& start, Through through, Interval reach,
                const std::function<void(double)>& advanced);

}  // namespace tessera::prompt
