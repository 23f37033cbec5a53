#include <gdal_alg.h>
#include <ogr_api.h>

#include <map>

#include "core/base/text.hpp"
#include "core/labels/attributes.hpp"
#include "io/atomic_file.hpp"
#include "io/raster/georeference.hpp"
#include "io/raster/raster.hpp"

namespace tessera::io {
namespace {

using Feature = gdal::Owned<OGRFeatureH, OGR_F_Destroy>;
using Shape = gdal::Owned<OGRGeometryH, OGR_G_DestroyGeometry>;

void add_field(OGRLayerH layer, const std::string& name, OGRFieldType type) {
  const gdal::Owned<OGRFieldDefnH, OGR_Fld_Destroy> field(OGR_Fld_Create(name.c_str(), type));
  gdal::require(OGR_L_CreateField(layer, field.get(), TRUE) == OGRERR_NONE, "it cannot be written");
}

/// A multi-polygon for each label, along the edges of its pixels.
std::map<Label, Shape> trace(const Image& labels, const std::stop_token& stop) {
  const gdal::Dataset raster = gdal::wrap(labels), store = gdal::create("MEM", "");
  OGRLayerH found = GDALDatasetCreateLayer(store.get(), "", nullptr, wkbPolygon, nullptr);
  add_field(found, "label", OFTInteger);
  std::stop_token token = stop;
  const auto go_on = [](double, const char*, void* data) {
    return static_cast<std::stop_token*>(data)->stop_requested() ? FALSE : TRUE;
  };
  const CPLErr result = GDALPolygonize(GDALGetRasterBand(raster.get(), 1), nullptr, found, 0, nullptr, go_on, &token);
  if (stop.stop_requested()) throw Cancelled();
  gdal::require(result == CE_None, "the labels cannot be traced");
  std::map<Label, Shape> shapes;
  OGR_L_ResetReading(found);
  while (const Feature part{OGR_L_GetNextFeature(found)}) {
    const Label label = OGR_F_GetFieldAsInteger(part.get(), 0);
    if (label == 0) continue;
    if (!shapes[label]) shapes[label].reset(OGR_G_CreateGeometry(wkbMultiPolygon));
    OGR_G_AddGeometryDirectly(shapes[label].get(), OGR_F_StealGeometry(part.get()));
  }
  return shapes;
}

void write_layer(GDALDatasetH file, const std::string& name, std::vector<const char*> options, const Layer& layer,
                 const Image& image, const std::stop_token& stop) {
  const Image labels = layer_voxels(layer);
  const Attributes table = measure_labels(labels, image);
  const std::vector<Label> parents = parents_of(layer);
  std::map<Label, Shape> shapes = trace(labels, stop);
  const bool single =
      std::ranges::all_of(shapes, [](const auto& entry) { return OGR_G_GetGeometryCount(entry.second.get()) == 1; });
  options.push_back(nullptr);
  OGRLayerH out = GDALDatasetCreateLayer(file, name.c_str(), gdal::crs_of(labels.geometry()).get(),
                                         single ? wkbPolygon : wkbMultiPolygon, options.data());
  gdal::require(out != nullptr, "it cannot be written");
  add_field(out, "id", OFTInteger);
  add_field(out, "parent", OFTInteger);
  add_field(out, "name", OFTString);
  for (const std::string& column : table.columns) add_field(out, column, column == "pixels" ? OFTInteger : OFTReal);
  const bool in_transaction = GDALDatasetStartTransaction(file, FALSE) == OGRERR_NONE;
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
    OGRGeometryH shape = shapes.at(label).release();
    OGR_F_SetGeometryDirectly(feature.get(), single ? OGR_G_ForceToPolygon(shape) : shape);
    gdal::require(OGR_L_CreateFeature(out, feature.get()) == OGRERR_NONE, "it cannot be written");
  }
  gdal::require(!in_transaction || GDALDatasetCommitTransaction(file) == OGRERR_NONE, "it cannot be written");
}

}  // namespace

void write_polygons(const std::vector<Layer>& layers, const Image& image, const Path& path,
                    const std::stop_token& stop) {
  const Geometry& geometry = layers.at(0).image.geometry();
  if (layers[0].image.size().z > 1) throw FileError(path, "only 2D labels can be written as polygons");
  const char* driver = has_ending(path, ".gpkg") ? "GPKG" : has_ending(path, ".shp") ? "ESRI Shapefile" : "GeoJSON";
  std::vector<const char*> options;
  if (has_ending(path, ".shp")) options = {"ENCODING=UTF-8"};
  // GeoJSON can name a system only by its code, so without one the polygons go into longitude and latitude.
  if (has_ending(path, ".geojson") && !geometry.crs.empty() && !gdal::epsg_of(geometry))
    options = {"RFC7946=YES", "COORDINATE_PRECISION=12"};
  write_files_atomically(path, [&](const Path& temporary) {
    // Older GIS programs warn about the newest version, which adds nothing that is used here.
    gdal::Dataset file = gdal::create(driver, std::filesystem::absolute(temporary), 0, 0, 0, GDT_Unknown,
                                      {has_ending(path, ".gpkg") ? "VERSION=1.2" : nullptr});
    for (std::size_t i = 0; i < layers.size(); ++i)
      write_layer(file.get(), i == 0 ? "segments" : text("segments_{}", i + 1), options, layers[i], image, stop);
    gdal::finish(std::move(file));
  });
  if (has_ending(path, ".shp") && geometry.crs.empty()) std::filesystem::remove(Path(path).replace_extension(".prj"));
}

Image read_polygons(const Path& path, const Image& like) {
  const gdal::Dataset file = gdal::open(std::filesystem::absolute(path), GDAL_OF_VECTOR);
  OGRLayerH layer = GDALDatasetGetLayer(file.get(), 0);
  if (!layer || like.size().z > 1) throw Error("polygons can only be laid over a 2D image");
  const gdal::Crs crs = gdal::crs_of(like.geometry());
  OGRSpatialReferenceH own = OGR_L_GetSpatialRef(layer);
  const gdal::Transformation to_image(own && crs ? OCTNewCoordinateTransformation(own, crs.get()) : nullptr);
  gdal::require(to_image || !own || !crs, "its coordinates cannot be turned into the image's");
  Image labels = Image::zeros(SampleType::uint32, like.size(), like.geometry());
  std::vector<Shape> owned;
  std::vector<OGRGeometryH> shapes;
  std::vector<double> numbers;
  for (double number = 1; const Feature feature{OGR_L_GetNextFeature(layer)}; ++number) {
    Shape shape(OGR_F_StealGeometry(feature.get()));
    if (!shape || OGR_G_GetDimension(shape.get()) != 2 ||
        (to_image && OGR_G_Transform(shape.get(), to_image.get()) != OGRERR_NONE))
      continue;
    shapes.push_back(owned.emplace_back(std::move(shape)).get());
    numbers.push_back(number);
  }
  const int band = 1;
  gdal::require(
      GDALRasterizeGeometries(gdal::wrap(labels).get(), 1, &band, static_cast<int>(shapes.size()), shapes.data(),
                              nullptr, nullptr, numbers.data(), nullptr, nullptr, nullptr) == CE_None,
      "its polygons cannot be drawn");
  if (std::ranges::max(labels.samples<Label>()) == 0) throw Error("none of its polygons lies on the image");
  return labels;
}

}  // namespace tessera::io
