#pragma once

#include <map>

#include "core/labels/label_sheet.hpp"
#include "io/formats/raster/shapes.hpp"

namespace tessera::io::gdal {

/// A GeoPackage, GeoJSON or Shapefile, by its ending, that is being filled. A GeoPackage that exists keeps all but
/// Tessera's own layers `name`, `name_2` and so on.
class PolygonFile {
 public:
  /// `grid` is the image, or the whole scene, whose place the polygons have. The file must be part of a transaction.
  PolygonFile(const Destination& to, std::string name, Geometry grid);

  /// Adds a feature for each row of a sheet to the layer of a level, which counts from 0. `corner` is that of the
  /// labels on the grid. The first labels of a level decide whether its features have several parts.
  void add_labels(std::size_t level, const Image& labels, const LabelSheet& sheet, Voxel corner, Generalisation how,
                  const std::stop_token& stop);

  /// Adds a feature for each patch of a class. In a GeoPackage, the layer gets a style that QGIS opens it with.
  void add_patches(const Labels& classes, Voxel corner, Generalisation how, const std::stop_token& stop);
  /// The same for a raster of the whole grid, which is read row by row.
  void add_patches(GDALDatasetH classes, const LabelStyles& legend, const Path& scratch, const std::stop_token& stop);

  void finish();

 private:
  OGRLayerH layer_for(std::size_t level, OGRwkbGeometryType type, const std::vector<LabelSheet::Heading>& headings);
  OGRLayerH layer_of_patches(const LabelStyles& legend);
  void add_patch(OGRLayerH layer, Shape shape, Label number, const LabelStyle& style) const;
  std::vector<std::vector<Shape>> whole_shapes_of(const Image& labels, const std::vector<Label>& present, Voxel corner,
                                                  Generalisation how, const std::stop_token& stop) const;

  Path staged_;
  std::string name_;
  Geometry grid_;
  bool in_degrees_ = false;  ///< The driver reprojects the polygons.
  std::vector<const char*> options_;
  Dataset file_;
  Owned<GDALDatasetH, GDALDatasetRollbackTransaction> unfinished_;
  std::map<std::size_t, OGRLayerH> layers_;
};

}  // namespace tessera::io::gdal
