#pragma once

#include <string>
#include <vector>

#include "core/image/image.hpp"

namespace tessera {

/// 1 inside and 0 outside. Fractions from 0 to 1 are cut at a half, and otherwise all but 0 and no-data is inside.
Image binarised(const Image& mask);

struct Masked {
  Image image;
  Box box;  ///< Around what has data in any frame, through all slices. It has no voxels if nothing has.
};

/// `image` with no data where `mask`, which lies on its grid, is 0. The mask has one frame for all, or one for
/// each. The samples are shared.
Masked masked(const Image& image, const Image& mask);

/// Any image as a mask on the grid of `image`: an integer image that is 0 outside, as `binarised` tells that. A mask
/// that seems to be misplaced adds a warning.
Image mask_on(const Image& image, const Image& mask, const std::string& name, std::vector<std::string>& warnings);

}  // namespace tessera
