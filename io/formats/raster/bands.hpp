#pragma once

#include "core/base/expression.hpp"
#include "core/task/context.hpp"
#include "io/formats/common/image_entry.hpp"
#include "io/formats/raster/band_sources.hpp"

namespace tessera::io::gdal {

/// The bands of one 2D image.
struct Plane {
  BandSources bands;
  BandSources flags{};      ///< The variables of `clear`. They are read whatever no-data they declare.
  Expression clear{};       ///< Where it has data, or nothing for everywhere.
  bool by_default = false;  ///< That condition is the usual cloud mask, and not the user's.
  std::string grid_file{};  ///< The file whose grid it is read onto, if not that of its finest band.
};

/// Reads bands onto one grid, with the scale and offset of each band or its product applied.
///
/// A pixel has no data where a file's alpha or mask says so, where it is not clear, or where a band holds NaN or its
/// no-data value, as `with_no_data` has it. `no_data` is a further such value for all bands. Both are of the numbers as
/// they are stored.
Image read_bands(const Plane& plane, std::optional<double> no_data, Context& context,
                 const std::optional<ReadRegion>& part = {});

/// An image with the size, place, bands and sample type that those have. It has no samples, and takes no memory.
Image outline_of(const Plane& plane);

/// The file whose grid the bands are read onto.
std::string grid_file_of(const Plane& plane);

}  // namespace tessera::io::gdal
