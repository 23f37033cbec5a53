#pragma once

#include "core/labels/label_style.hpp"
#include "io/raster/gdal.hpp"

namespace tessera::io::gdal {

/// Has QGIS open a layer of a GeoPackage coloured by its field `class`. Styles that the user has saved there stay, and
/// stay the default.
void set_default_style(GDALDatasetH package, const std::string& layer, const LabelStyles& legend);

}  // namespace tessera::io::gdal
