#pragma once

#include "core/image/image.hpp"

namespace tessera {

/// The channels of `first` and then those of `second`, as floats on the grid of `first`. `second` is placed by its
/// world coordinates, and a voxel has no data where either has none. Throws Error if they do not overlap, or have
/// frames.
Image stacked(const Image& first, const Image& second);

}  // namespace tessera
