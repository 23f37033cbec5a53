#pragma once

#include "core/image/resample.hpp"

namespace tessera::io {

/// `image` so that its world coordinates mean what those of `like` do. If both are maps in different systems, its first
/// frame is reprojected onto the grid of `like`. Otherwise it keeps its grid.
Image in_system_of(const Image& like, const Image& image, Interpolation interpolation);

}  // namespace tessera::io
