// From a value for each object back to an image.
#pragma once

#include "core/labels/label_image.hpp"

namespace tessera::objects {

/// Each voxel of uint32 `objects` gets its row's label, and 0 where there is no object.
Image painted(const Image& objects, const std::vector<Label>& by_row);

/// The same with floats, and no data where there is no object.
Image painted(const Image& objects, const std::vector<float>& by_row);

}  // namespace tessera::objects
