#pragma once

#include <array>
#include <optional>

#include "core/image/image.hpp"
#include "io/formats/raster/gdal.hpp"

// Between Geometry and GDAL's description of where a raster lies.
namespace tessera::io::gdal {

Geometry geometry_of(GDALDatasetH dataset);

/// Tells a TIFF that is being written where it lies, so that `geometry_of` gives the same back.
void place(GDALDatasetH dataset, const Geometry& geometry);

/// Null if the image has none.
Crs crs_of(const Geometry& geometry);

/// However each is written. A geometry that names none is in any.
bool in_same_system(const Geometry& a, const Geometry& b);

std::optional<int> epsg_of(const Geometry& geometry);

/// For an image that is no map, where QGIS would draw it: in pixels, with y negative.
std::array<double, 6> geotransform_of(const Geometry& geometry);

/// The same for the part of that grid which starts at `corner`.
std::array<double, 6> geotransform_at(const Geometry& geometry, Voxel corner);

inline Extent size_of(GDALDatasetH dataset) { return {GDALGetRasterXSize(dataset), GDALGetRasterYSize(dataset), 1}; }

GDALDataType type_of(SampleType type);

/// A dataset in memory that works on the samples of one frame where they are. It is placed by `geotransform_of`.
Dataset wrap(const Image& image);

}  // namespace tessera::io::gdal
