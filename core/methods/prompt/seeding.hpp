// From outlines in slices to strokes, so that the random walker settles the border on the image's own edges.
#pragma once

#include "core/methods/prompt/tiles.hpp"

namespace tessera::prompt {

struct Seeds {
  Runs inside, outside;  ///< Their labels are 1.
};

/// Inside are the voxels that lie deep in their slice's outline, and have values like those of the slice that was
/// `prompted`. Outside is a shell around all outlines. `frame` is the volume that they were found in.
Seeds seeds_from(const std::map<int, Patch>& outlines, const Tile& prompted, const Image& frame);

}  // namespace tessera::prompt
