// The names and colours of a GeoTIFF's classes.
#pragma once

#include "core/labels/labels.hpp"
#include "io/formats/raster/gdal.hpp"

namespace tessera::io::gdal {

/// Gives a band a colour table, an attribute table, and an item CLASS_N with the name of each class.
void describe_classes(GDALRasterBandH band, const LabelStyles& legend);

/// Names one class. A colour goes into the band's colour table, if it has one.
void describe_class(GDALRasterBandH band, Label number, const std::string& name, std::optional<Colour> colour);

/// Reads those items back.
std::vector<SegmentName> classes_of(GDALRasterBandH band);

/// Copies a raster of classes as a cloud-optimised GeoTIFF.
void write_optimised(GDALDatasetH classes, const Path& path);

}  // namespace tessera::io::gdal
