#pragma once

#include "core/task/context.hpp"
#include "io/formats/common/image_entry.hpp"
#include "io/formats/raster/band_sources.hpp"

namespace tessera::io::gdal {

/// Reads bands onto the grid of the finest of them, with the scale and offset of each band or its product applied.
///
/// A pixel has no data where a file's alpha or mask says so, or where a band holds NaN or its no-data value, as
/// `with_no_data` has it. `no_data` is a further such value for all bands. Both are of the numbers as they are stored.
Image read_bands(const BandSources& sources, std::optional<double> no_data, Context& context,
                 const std::optional<ReadRegion>& part = {});

/// An image with the size, place and number of bands that those have. It has no samples, and takes no memory.
Image outline_of(const BandSources& sources);

}  // namespace tessera::io::gdal
