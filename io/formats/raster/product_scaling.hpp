// The scale and offset that the description of a Sentinel-2 or Landsat product gives the file of a band.
#pragma once

#include <optional>
#include <string>

#include "core/image/metadata.hpp"

namespace tessera::io::gdal {

/// `file` is as GDAL names it, so it may lie in an archive. Nothing if its name is not that of a product's band, or no
/// description lies where the product keeps it. Throws Error if that is damaged.
std::optional<Scaling> product_scaling(const std::string& file);

}  // namespace tessera::io::gdal
