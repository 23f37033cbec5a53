#pragma once

#include <optional>

#include "core/image/geometry.hpp"
#include "io/formats/raster/gdal.hpp"

namespace tessera::io::gdal {

/// How ImageJ or OME-TIFF has laid a volume out over a TIFF's pages.
struct PageLayout {
  int channels = 1, slices = 1, frames = 1;
  std::string order = "CZT";  ///< From the axis that changes fastest.
  Vec3 voxel_mm{};

  std::int64_t pages() const { return std::int64_t{channels} * slices * frames; }
  /// From 0.
  int page(int channel, int slice, int frame) const;
};

/// Nothing unless the file says that it has several slices, and gives their voxel size.
std::optional<PageLayout> page_layout(GDALDatasetH tiff);

}  // namespace tessera::io::gdal
