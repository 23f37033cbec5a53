// From shapes in the coordinates of an image to its pixels.
#pragma once

#include <optional>

#include "core/image/crop.hpp"
#include "io/formats/raster/gdal.hpp"

namespace tessera::io::gdal {

/// The pixels of `like` around a shape, if it has a place and lies there.
std::optional<Box> box_around(const Shape& shape, const Image& like);

/// uint32 labels on the grid of `like`, with each shape's number in the pixels whose centres it covers. The last is on
/// top.
Image rasterised(const std::vector<Shape>& shapes, const std::vector<double>& numbers, const Image& like);

/// The same with numbers from 1, and with nothing lost: what lies under other shapes is kept as covered parts, and a
/// polygon that covers no centre gets the pixel under it.
Image rasterised_whole(const std::vector<Shape>& shapes, const Image& like);

}  // namespace tessera::io::gdal
