// From labels that are drawn in some frames to labels in all.
#pragma once

#include "core/labels/label_frames.hpp"
#include "core/methods/track/track.hpp"

namespace tessera::track {

/// The labels of each key frame, on the cine's grid.
using KeyFrames = std::map<int, Runs>;

struct Tracked {
  LabelFrames frames;
  bool cyclic = false;
  std::string doubt{};  ///< Why the labels should not be trusted, or nothing.
};

/// Follows each label from the key frames that have it. What is drawn in them stays as it is. `first_number` is what
/// the first frame is called in a doubt. Throws Error if there are no labels, or too many.
Tracked track_labels(const Image& cine, const KeyFrames& keys, int first_number, Tracker tracker, Context& context);

}  // namespace tessera::track
