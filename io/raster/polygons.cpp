#include <ogr_api.h>

#include <regex>

#include "core/base/text.hpp"
#include "core/labels/attributes.hpp"
#include "core/labels/outlines.hpp"
#include "io/atomic_file.hpp"
#include "io/raster/georeference.hpp"
#include "io/raster/raster.hpp"

namespace tessera::io {
namespace {

using gdal::Feature;
using gdal::Shape;

void add_field(OGRLayerH layer, const std::string& name, OGRFieldType type) {
  const gdal::Owned<OGRFieldDefnH, OGR_Fld_Destroy> field(OGR_Fld_Create(name.c_str(), type));
  gdal::require(OGR_L_CreateField(layer, field.get(), TRUE) == OGRERR_NONE, "it cannot be written");
}

Shape shape_of(const Polygon& polygon, const std::array<double, 6>& place) {
  Shape shape(OGR_G_CreateGeometry(wkbPolygon));
  for (const Ring& ring : polygon) {
    OGRGeometryH line = OGR_G_CreateGeometry(wkbLinearRing);
    OGR_G_AddGeometryDirectly(shape.get(), line);
    std::vector<std::array<double, 2>> points;
    points.reserve(ring.size() + 1);
    for (const auto [x, y] : ring)
      points.push_back({place[0] + x * place[1] + y * place[2], place[3] + x * place[4] + y * place[5]});
    points.push_back(points.front());
    OGR_G_SetPoints(line, static_cast<int>(points.size()), points[0].data(), sizeof points[0], &points[0][1],
                    sizeof points[0], nullptr, 0);
  }
  return shape;
}

Shape shape_of(const std::vector<Polygon>& parts, const std::array<double, 6>& place) {
  Shape shape(OGR_G_CreateGeometry(wkbMultiPolygon));
  for (const Polygon& part : parts) OGR_G_AddGeometryDirectly(shape.get(), shape_of(part, place).release());
  return shape;
}

void write_layer(GDALDatasetH file, const std::string& name, std::vector<const char*> options, const Labels& layer,
                 const Image& image, const std::stop_token& stop) {
  const Image& labels = layer.image;
  const Attributes table = measure_labels(labels, image);
  const std::vector<Label>& parents = layer.parents;
  const auto outlines = trace_outlines(labels, table.labels, stop);
  const auto place = gdal::geotransform_of(labels.geometry());
  const bool single = std::ranges::all_of(outlines, [](const auto& parts) { return parts.size() == 1; });
  options.push_back(nullptr);
  OGRLayerH out = GDALDatasetCreateLayer(file, name.c_str(), gdal::crs_of(labels.geometry()).get(),
                                         single ? wkbPolygon : wkbMultiPolygon, options.data());
  gdal::require(out != nullptr, "it cannot be written");
  const bool large_ids = !table.labels.empty() && table.labels.back() > INT_MAX;
  add_field(out, "id", large_ids ? OFTInteger64 : OFTInteger);
  add_field(out, "parent", OFTInteger);
  add_field(out, "name", OFTString);
  for (const std::string& column : table.columns) add_field(out, column, column == "pixels" ? OFTInteger : OFTReal);

  for (std::size_t row = 0; row < table.labels.size(); ++row) {
    if (stop.stop_requested()) throw Cancelled();
    const Label label = table.labels[row];
    const Feature feature(OGR_F_Create(OGR_L_GetLayerDefn(out)));
    OGR_F_SetFieldInteger64(feature.get(), 0, label);
    label < parents.size() ? OGR_F_SetFieldInteger64(feature.get(), 1, parents[label])
                           : OGR_F_SetFieldNull(feature.get(), 1);
    OGR_F_SetFieldString(feature.get(), 2, layer.style(label).name.c_str());
    for (int field = 3; const double value : table.row(row))
      std::isnan(value) ? OGR_F_SetFieldNull(feature.get(), field++)
                        : OGR_F_SetFieldDouble(feature.get(), field++, value);
    Shape shape = single ? shape_of(outlines[row][0], place) : shape_of(outlines[row], place);
    OGR_F_SetGeometryDirectly(feature.get(), shape.release());
    gdal::require(OGR_L_CreateFeature(out, feature.get()) == OGRERR_NONE, "it cannot be written");
  }
}

bool is_our_layer(const char* name) {
  static const std::regex ours(R"(segments(_\d+)?)");
  return std::regex_match(name, ours);
}

/// Replaces our layers. In a GeoPackage that is one transaction, so a failure leaves it as it was.
void write_layers(gdal::Dataset file, const std::vector<const char*>& options, const std::vector<Labels>& layers,
                  const Image& image, const std::stop_token& stop) {
  gdal::Owned<GDALDatasetH, GDALDatasetRollbackTransaction> unfinished;
  if (GDALDatasetStartTransaction(file.get(), FALSE) == OGRERR_NONE) unfinished.reset(file.get());
  for (int i = GDALDatasetGetLayerCount(file.get()) - 1; i >= 0; --i) {
    if (is_our_layer(OGR_L_GetName(GDALDatasetGetLayer(file.get(), i))))
      gdal::require(GDALDatasetDeleteLayer(file.get(), i) == OGRERR_NONE, "it cannot be written");
  }
  for (std::size_t i = 0; i < layers.size(); ++i)
    write_layer(file.get(), i == 0 ? "segments" : text("segments_{}", i + 1), options, layers[i], image, stop);
  if (unfinished)
    gdal::require(GDALDatasetCommitTransaction(unfinished.release()) == OGRERR_NONE, "it cannot be written");
  gdal::finish(std::move(file));
}

}  // namespace

bool has_other_layers(const Path& path) {
  if (!std::filesystem::is_regular_file(path) || gdal::driver_for(path, GDAL_OF_VECTOR | GDAL_OF_RASTER) != "GPKG")
    return false;
  const gdal::Dataset file(
      GDALOpenEx(std::filesystem::absolute(path).c_str(), GDAL_OF_VECTOR | GDAL_OF_RASTER, nullptr, nullptr, nullptr));
  // Rasters are listed there too.
  OGRLayerH tables =
      file ? GDALDatasetExecuteSQL(file.get(), "SELECT table_name FROM gpkg_contents", nullptr, nullptr) : nullptr;
  if (!tables) return false;
  bool found = false;
  while (const Feature table{OGR_L_GetNextFeature(tables)})
    found = found || !is_our_layer(OGR_F_GetFieldAsString(table.get(), 0));
  GDALDatasetReleaseResultSet(file.get(), tables);
  return found;
}

void write_polygons(const std::vector<Labels>& layers, const Image& image, const Path& path,
                    const std::stop_token& stop) {
  const Geometry& geometry = layers.at(0).image.geometry();
  if (layers[0].image.size().z > 1) throw FileError(path, "only 2D labels can be written as polygons");
  const char* driver = has_ending(path, ".gpkg") ? "GPKG" : has_ending(path, ".shp") ? "ESRI Shapefile" : "GeoJSON";
  std::vector<const char*> options;
  if (has_ending(path, ".shp")) options = {"ENCODING=UTF-8"};
  // GeoJSON can name a system only by its code, so without one the polygons go into longitude and latitude.
  if (has_ending(path, ".geojson") && !geometry.crs.empty() && !gdal::epsg_of(geometry))
    options = {"RFC7946=YES", "COORDINATE_PRECISION=12"};
  if (has_ending(path, ".gpkg") && has_other_layers(path)) {
    // In place, since a GIS may have the file open, and SQLite keeps the two apart.
    return about_file(path, [&] {
      write_layers(gdal::open(std::filesystem::absolute(path), GDAL_OF_VECTOR | GDAL_OF_UPDATE), options, layers, image,
                   stop);
    });
  }
  write_files_atomically(path, [&](const Path& temporary) {
    // Older GIS programs warn about the newest version, which adds nothing that is used here.
    gdal::Dataset file = gdal::create(driver, std::filesystem::absolute(temporary), 0, 0, 0, GDT_Unknown,
                                      {has_ending(path, ".gpkg") ? "VERSION=1.2" : nullptr});
    write_layers(std::move(file), options, layers, image, stop);
  });
  if (has_ending(path, ".shp") && geometry.crs.empty()) std::filesystem::remove(Path(path).replace_extension(".prj"));
}

}  // namespace tessera::io
