#pragma once

#include <map>

#include "core/labels/label_sheet.hpp"
#include "io/formats/raster/feature_layer.hpp"
#include "io/formats/raster/shapes.hpp"

namespace tessera::io::gdal {

/// A GeoPackage, GeoParquet, GeoJSON or Shapefile, by its ending, that is being filled. A GeoPackage that exists keeps
/// all but Tessera's own layers `name`, `name_2` and so on.
class PolygonFile {
 public:
  /// `grid` is the image, or the whole scene, whose place the polygons have. The file must be part of a transaction.
  PolygonFile(const Destination& to, std::string name, const RasterWindow& grid);

  /// Adds a feature for each row of a sheet to the layer of a level, which counts from 0. `corner` is that of the
  /// labels on the grid. The first labels of a level decide whether its features have several parts. Labels that
  /// know their features' own shapes get those, unless they are to be generalised.
  void add_labels(std::size_t level, const LabelSheet& sheet, Voxel corner, Generalisation how,
                  const std::stop_token& stop);

  /// Adds a feature for each patch of a class. In a GeoPackage, the layer gets a style that QGIS opens it with.
  void add_patches(const Labels& classes, Voxel corner, Generalisation how, const std::stop_token& stop);
  /// The same for a raster of the whole grid, which is read row by row.
  void add_patches(GDALDatasetH classes, const LabelStyles& legend, const Path& scratch, const std::stop_token& stop);

  void finish();

 private:
  bool is_package() const { return has_extension(staged_, ".gpkg"); }
  /// With a legend, a GeoPackage gets a style for the layer.
  FeatureLayer& layer_for(std::size_t level, OGRwkbGeometryType type, const std::vector<LabelSheet::Heading>& headings,
                          const LabelStyles* legend = nullptr);
  void add_patches(const Outlines& patches, const LabelStyles& legend, const std::stop_token& stop);
  double area_of(const Rings& patch, const OGREnvelope& box) const;

  Path staged_;
  std::string name_;
  Geometry grid_;
  bool in_degrees_ = false;  ///< The driver reprojects the polygons.
  Dataset file_;             ///< A GeoPackage is open only until a layer has been made in it.
  std::map<std::size_t, std::unique_ptr<FeatureLayer>> layers_;
};

}  // namespace tessera::io::gdal
