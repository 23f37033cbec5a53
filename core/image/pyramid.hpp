#pragma once

#include <vector>

#include "core/image/image.hpp"

namespace tessera {

/// A large 2D still at a half, a quarter and so on of its resolution, until it would fit a screen; otherwise nothing.
/// Each pixel is the mean of those under it that have data.
std::vector<Image> pyramid_of(const Image& image);

}  // namespace tessera
