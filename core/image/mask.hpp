#pragma once

#include <string>
#include <vector>

#include "core/image/image.hpp"

namespace tessera {

/// Any image as a mask on the grid of `image`: an integer image that is 0 outside. Fractions from 0 to 1 are cut at a
/// half, and otherwise all but 0 and no-data is inside. A mask that seems to be misplaced adds a warning.
Image mask_on(const Image& image, const Image& mask, const std::string& name, std::vector<std::string>& warnings);

}  // namespace tessera
