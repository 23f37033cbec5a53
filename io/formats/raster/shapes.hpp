// From labels to GDAL's polygons.
#pragma once

#include "io/formats/raster/gdal.hpp"
#include "io/formats/raster/raster.hpp"

namespace tessera::io::gdal {

/// For each of `present`, which are the labels of a 2D image in ascending order: a polygon for each of its parts,
/// placed by a geotransform. However they are generalised they are valid, and neighbours neither overlap nor part.
/// If they are `to_be_reprojected`, that still holds afterwards: neighbours then have the same points along a border.
std::vector<std::vector<Shape>> shapes_of_labels(const Image& labels, const std::vector<Label>& present,
                                                 const std::array<double, 6>& place, bool to_be_reprojected,
                                                 Generalisation how, const std::stop_token& stop);

}  // namespace tessera::io::gdal
