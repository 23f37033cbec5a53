#pragma once

#include "core/base/table.hpp"
#include "core/image/image.hpp"

namespace tessera {

/// The values of the first frame along a line between two world positions: the distance from the first, and a column
/// for each channel. They are interpolated linearly, and NaN where there is no data. With `steps` 0 they are a voxel's
/// shortest side apart.
Table line_profile(const Image& image, Vec3 from, Vec3 to, int steps = 0);

}  // namespace tessera
