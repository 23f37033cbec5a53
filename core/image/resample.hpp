#pragma once

#include "core/image/image.hpp"

namespace tessera {

/// The first frame and channel of `source` on the grid of `target`, matched in world coordinates by nearest neighbour,
/// and 0 where `source` does not reach. Shares the samples if it is on that grid already.
Image on_grid_of(const Image& target, const Image& source);

}  // namespace tessera
