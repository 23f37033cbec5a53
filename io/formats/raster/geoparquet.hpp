// What GDAL's reading of GeoParquet leaves out.
#pragma once

#include "core/labels/attribute_table.hpp"
#include "io/formats/raster/gdal.hpp"

namespace tessera::io::gdal {

struct ShapeColumn {
  int index = 0;  ///< Among the layer's fields of geometry.
  Crs crs;        ///< Null if the file states none.
};

/// The main shapes of a layer of any format. For GeoParquet it goes by the file's own `geo` record, since GDAL 3.12
/// drops the coordinate system of a column that also has an Arrow type, as those of GeoPandas do.
ShapeColumn shape_column_of(OGRLayerH layer);

/// Gives the categorical columns of a GeoParquet their words, where GDAL has given their places in a list.
void spell_out_categories(GDALDatasetH file, OGRLayerH layer, Table& fields);

}  // namespace tessera::io::gdal
