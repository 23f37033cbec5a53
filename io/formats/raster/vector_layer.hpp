// The layers of a vector file, and the features of one in the coordinates of an image.
#pragma once

#include "core/base/table.hpp"
#include "core/image/image.hpp"
#include "io/formats/raster/gdal.hpp"

namespace tessera::io::gdal {

struct Features {
  std::vector<Shape> shapes;  ///< Without curves. Null for one that has no place in the image's system.
  Table fields;
  std::vector<std::string> as_given;  ///< The shapes as WKB in two dimensions, each only once around the globe.
};

/// On a map in degrees, a shape also lies a whole turn to the east and to the west.
Features read_features(const Path& path, const std::string& layer_name, const Image& like);

}  // namespace tessera::io::gdal
