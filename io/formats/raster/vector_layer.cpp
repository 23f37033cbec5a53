#include "io/formats/raster/vector_layer.hpp"

#include <cpl_string.h>
#include <ogr_geometry.h>

#include "core/base/text.hpp"
#include "core/image/device_image.hpp"
#include "core/labels/attribute_table.hpp"
#include "io/formats/raster/geoparquet.hpp"
#include "io/formats/raster/georeference.hpp"
#include "io/formats/raster/raster.hpp"

namespace tessera::io {
namespace {

/// GDAL hands over the bytes of a Shapefile that names no encoding. Its decoder takes any that are not UTF-8 for
/// Windows-1252, which includes Latin-1.
std::string recoded(const char* words) {
  const gdal::Owned<wchar_t*, VSIFree> wide(CPLRecodeToWChar(words, CPL_ENC_UTF8, CPL_ENC_UCS2));
  return gdal::Owned<char*, VSIFree>(CPLRecodeFromWChar(wide.get(), CPL_ENC_UCS2, CPL_ENC_UTF8)).get();
}

std::vector<std::string> field_titles(OGRLayerH layer) {
  std::vector<std::string> titles;
  OGRFeatureDefnH definition = OGR_L_GetLayerDefn(layer);
  for (int i = 0; i < OGR_FD_GetFieldCount(definition); ++i)
    titles.push_back(recoded(OGR_Fld_GetNameRef(OGR_FD_GetFieldDefn(definition, i))));
  return titles;
}

/// Null at the end of the layer. Throws Error if that has come because the rest cannot be read.
gdal::Feature next_feature(OGRLayerH layer) {
  CPLErrorReset();
  gdal::Feature feature(OGR_L_GetNextFeature(layer));
  gdal::require(feature || CPLGetLastErrorType() < CE_Failure, "it is damaged");
  return feature;
}

/// Empty if no feature has a shape.
std::string kind_of_features(OGRLayerH layer) {
  if (OGR_L_GetGeomType(layer) == wkbNone) return {};
  const int column = gdal::shape_column_of(layer).index;
  OGR_L_ResetReading(layer);
  while (const gdal::Feature feature = next_feature(layer)) {
    if (OGRGeometryH shape = OGR_F_GetGeomFieldRef(feature.get(), column))
      return std::array{"points", "lines", "polygons"}.at(std::clamp(OGR_G_GetDimension(shape), 0, 2));
  }
  return {};
}

/// A 64-bit integer is kept as a number and as its digits, until `keep_one_form` has seen them all.
void add_cells(Table& fields, OGRFeatureH feature, bool in_utf8) {
  for (int i = 0; i < std::ssize(fields.columns); ++i) {
    const OGRFieldType type = OGR_Fld_GetType(OGR_F_GetFieldDefnRef(feature, i));
    const bool set = OGR_F_IsFieldSetAndNotNull(feature, i) != 0;
    if (type == OFTInteger || type == OFTInteger64 || type == OFTReal)
      fields.columns[i].values.push_back(set ? OGR_F_GetFieldAsDouble(feature, i) : NAN);
    if (type == OFTInteger || type == OFTReal) continue;
    const char* words = set ? OGR_F_GetFieldAsString(feature, i) : "";
    fields.columns[i].words.push_back(in_utf8 ? words : recoded(words));
  }
}

void keep_one_form(Column& field) {
  if (field.values.empty() || field.words.empty()) return;
  const bool too_long = std::ranges::any_of(field.values, [](double value) { return std::abs(value) >= 1e15; });
  too_long ? field.values.clear() : field.words.clear();
}

bool is_parquet_name(const Path& path) { return has_any_extension(path, {".parquet", ".geoparquet"}); }

class Eastward : public OGRDefaultGeometryVisitor {
 public:
  explicit Eastward(double way) : way_(way) {}
  using OGRDefaultGeometryVisitor::visit;
  void visit(OGRPoint* point) override { point->setX(point->getX() + way_); }

 private:
  double way_;
};

/// `span` is that of the map's longitudes, which may run from 0 to 360 where the shape's run from -180 to 180.
gdal::Shape around_the_globe(gdal::Shape shape, Interval span) {
  OGREnvelope box;
  OGR_G_GetEnvelope(shape.get(), &box);
  const auto meets_map = [&](double way) { return box.MinX + way <= span.high && box.MaxX + way >= span.low; };
  if (!meets_map(-360) && !meets_map(360)) return shape;
  gdal::Shape copies(OGR_G_CreateGeometry(wkbGeometryCollection));
  for (const double way : {0.0, -360.0, 360.0}) {
    if (!meets_map(way)) continue;
    OGRGeometryH copy = OGR_G_Clone(shape.get());
    Eastward shift(way);
    OGRGeometry::FromHandle(copy)->accept(&shift);
    OGR_G_AddGeometryDirectly(copies.get(), copy);
  }
  return copies;
}

std::string flat_wkb(OGRGeometryH shape) {
  OGR_G_FlattenTo2D(shape);
  std::string wkb(OGR_G_WkbSizeEx(shape), 0);
  OGR_G_ExportToIsoWkb(shape, wkbNDR, reinterpret_cast<unsigned char*>(wkb.data()));
  return wkb;
}

/// A GeoPackage's key is no field, but may well be the id that its owner goes by.
bool is_users_own(const Column& key) {
  double next = 1;
  const bool only_counts = std::ranges::all_of(key.values, [&](double value) { return value == next++; });
  return !key.title.empty() && (!only_counts || !in_lower_case(key.title).ends_with("fid"));
}

Interval longitudes_of(const Image& map) {
  const double west = map.geometry().to_world({-0.5, -0.5, 0}).x;
  const double east = map.geometry().to_world({map.size().x - 0.5, map.size().y - 0.5, 0}).x;
  return {std::min(west, east), std::max(west, east)};
}

}  // namespace

bool is_vector(const Path& path) {
  if (is_parquet_name(path)) return std::filesystem::is_regular_file(path);
  // Opening it would read it whole.
  if (has_extension(path, ".geojson")) return !gdal::driver_for(path, GDAL_OF_VECTOR).empty();
  if (!has_any_extension(path, {".gpkg", ".json", ".shp", ".fgb"})) return false;
  gdal::start();
  const gdal::Dataset dataset(
      GDALOpenEx(std::filesystem::absolute(path).c_str(), GDAL_OF_VECTOR, nullptr, nullptr, nullptr));
  return dataset && GDALDatasetGetLayerCount(dataset.get()) > 0;
}

std::vector<VectorLayer> vector_layers(const Path& path) {
  if (is_parquet_name(path) && gdal::driver_for(path, GDAL_OF_VECTOR).empty())
    throw Error("it is cut short, or is not Parquet");
  const gdal::Dataset file = gdal::open(std::filesystem::absolute(path), GDAL_OF_VECTOR);
  std::vector<VectorLayer> layers;
  for (int i = 0; i < GDALDatasetGetLayerCount(file.get()); ++i) {
    OGRLayerH layer = GDALDatasetGetLayer(file.get(), i);
    if (const std::string kind = kind_of_features(layer); !kind.empty())
      layers.push_back({OGR_L_GetName(layer), kind, OGR_L_GetFeatureCount(layer, TRUE), field_titles(layer)});
  }
  if (layers.empty()) throw Error("it holds no polygons, lines or points");
  return layers;
}

gdal::Features gdal::read_features(const Path& path, const std::string& layer_name, const Image& like) {
  const Dataset file = open(std::filesystem::absolute(path), GDAL_OF_VECTOR);
  OGRLayerH layer = GDALDatasetGetLayerByName(file.get(), layer_name.c_str());
  if (!layer || like.size().z > 1) throw Error("polygons can only be laid over a 2D image");
  const Crs crs = crs_of(like.geometry());
  const ShapeColumn column = shape_column_of(layer);
  OGRSpatialReferenceH own = column.crs.get();
  const Transformation to_image(own && crs ? OCTNewCoordinateTransformation(own, crs.get()) : nullptr);
  if (own && crs && !to_image)
    throw Error(text("its coordinate system, {}, cannot be turned into the image's",
                     OSRGetName(own) ? OSRGetName(own) : "unnamed"));
  const bool in_degrees = crs && OSRIsGeographic(crs.get()) != 0;
  const bool in_utf8 = OGR_L_TestCapability(layer, OLCStringsAsUTF8) != 0;

  Features features;
  Column numbers{OGR_L_GetFIDColumn(layer), {}};
  for (const std::string& title : field_titles(layer)) features.fields.columns.push_back({title, {}});
  while (const Feature feature = next_feature(layer)) {
    Shape& shape = features.shapes.emplace_back(OGR_F_StealGeometryEx(feature.get(), column.index));
    if (shape && OGR_G_HasCurveGeometry(shape.get(), FALSE))
      shape.reset(OGR_G_GetLinearGeometry(shape.get(), 0, nullptr));
    if (shape &&
        (OGR_G_IsEmpty(shape.get()) || (to_image && OGR_G_Transform(shape.get(), to_image.get()) != OGRERR_NONE)))
      shape.reset();
    features.as_given.push_back(shape ? flat_wkb(shape.get()) : "");
    numbers.values.push_back(static_cast<double>(OGR_F_GetFID(feature.get())));
    if (shape && in_degrees) shape = around_the_globe(std::move(shape), longitudes_of(like));
    add_cells(features.fields, feature.get(), in_utf8);
  }
  std::ranges::for_each(features.fields.columns, keep_one_form);
  spell_out_categories(file.get(), layer, features.fields);
  if (is_users_own(numbers) && !AttributeTable{features.fields}.find(numbers.title))
    features.fields.columns.push_back(std::move(numbers));
  return features;
}

}  // namespace tessera::io
