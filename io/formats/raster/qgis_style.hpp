#pragma once

#include "core/labels/label_style.hpp"
#include "io/file/destination.hpp"
#include "io/formats/raster/gdal.hpp"

namespace tessera::io::gdal {

/// Where QGIS keeps styles in a GeoPackage, and what ours are called there.
inline constexpr const char *style_table = "layer_styles", *our_style = "Tessera";

/// Has QGIS open a layer of a GeoPackage coloured by its field `class`. Styles that the user has saved there stay, and
/// stay the default.
void set_default_style(GDALDatasetH package, const std::string& layer, const LabelStyles& legend);

/// Writes NAME.qml as a companion of a GeoTIFF of classes, so that QGIS lists those by name in place of its whole
/// palette. A style of the user's stays.
void write_raster_style(const Destination& raster, const LabelStyles& legend);

}  // namespace tessera::io::gdal
