// Rasters of classes, as a GIS expects them.
#pragma once

#include "core/labels/labels.hpp"
#include "io/file/destination.hpp"

namespace tessera::io {

/// A cloud-optimised GeoTIFF with the labels' names and colours. With a `scene` it has that one's whole grid, most of
/// which is left empty, and no overviews.
void write_class_tiff(const Labels& classes, const Destination& to, const RasterWindow* scene = nullptr);

/// 2D labels in which each patch of less than this area has joined its largest neighbour. The area is in hectares on a
/// map and otherwise in the unit of `voxel_measure`, or in pixels.
Image without_small_patches(const Image& labels, double least_area);

}  // namespace tessera::io
