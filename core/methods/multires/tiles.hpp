// Starting a scene that is too large for memory in tiles (Lassalle et al. 2015).
//
// A segment at most doubles in a round of mutual fitting, and a merge depends only on the neighbours of neighbours. So
// after k rounds, a pixel's segment depends on pixels within 2^(k+1) - 2, and its edges on 2^k more. Tiles are runs
// of whole rows with that margin, and what they agree on is exactly the graph of the whole scene.
#pragma once

#include <memory>

#include "core/methods/multires/backend.hpp"

namespace tessera::multires {

struct Started {
  std::unique_ptr<Backend> backend;
  Image labels;  ///< For `Backend::write_labels`.
  std::int64_t segments = 0;
  int rounds = 0, tiles = 1;
};

/// Starts on the whole scene if the device has room, and else in tiles, whose rounds leave more than `fewest` segments.
/// Throws before any work if even that is not expected to fit.
Started start_merging(const Image& image, const Setup& setup, std::int64_t fewest, bool refining, Context& context,
                      BackendFactory factory);

}  // namespace tessera::multires
