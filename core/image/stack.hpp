#pragma once

#include "core/image/image.hpp"

namespace tessera {

/// The channels of `first` and then those of `second`, as floats on the grid of `first`. `second` is placed by its
/// world coordinates, and a voxel has no data where either has none. Throws Error if they do not overlap, or have
/// frames.
/// Bands keep their names.
Image stacked(const Image& first, const Image& second);

/// These channels of the first frame, in this order.
Image with_channels(const Image& image, const std::vector<int>& channels);

}  // namespace tessera
