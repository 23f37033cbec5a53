#include "io/formats/raster/polygon_file.hpp"

#include <gdal_alg.h>

#include "core/base/text.hpp"
#include "core/labels/label_sums.hpp"
#include "core/labels/layering.hpp"
#include "io/file/destination.hpp"
#include "io/file/transaction.hpp"
#include "io/formats/raster/geopackage.hpp"
#include "io/formats/raster/georeference.hpp"
#include "io/formats/raster/qgis_style.hpp"
#include "io/formats/raster/watched_files.hpp"

namespace tessera::io::gdal {
namespace {

using Type = LabelSheet::Type;

void require_written(OGRErr status) { require(status == OGRERR_NONE, "it cannot be written"); }

Shape joined_parts(std::vector<Shape>& parts) {
  Shape shape(OGR_G_CreateGeometry(wkbMultiPolygon));
  for (Shape& part : parts) OGR_G_AddGeometryDirectly(shape.get(), part.release());
  return shape;
}

void fill_fields(OGRFeatureH feature, const LabelSheet& sheet, std::size_t row) {
  for (int column = 0; column < std::ssize(sheet.headings()); ++column) {
    const Type type = sheet.headings()[column].type;
    if (type == Type::text || (type == Type::digits && !sheet.words(row, column).empty())) {
      OGR_F_SetFieldString(feature, column, sheet.words(row, column).c_str());
    } else if (const double value = sheet.number(row, column); std::isnan(value)) {
      OGR_F_SetFieldNull(feature, column);
    } else {
      OGR_F_SetFieldDouble(feature, column, value);
    }
  }
}

}  // namespace

PolygonFile::PolygonFile(const Destination& to, std::string name, Geometry grid)
    : staged_(to.transaction().staged(to.path().filename())), name_(std::move(name)), grid_(std::move(grid)) {
  const Path& path = staged_;
  const bool package = has_extension(path, ".gpkg");
  const bool shapefile = has_extension(path, ".shp");
  if (shapefile) options_ = {"ENCODING=UTF-8"};
  const Crs crs = crs_of(grid_);
  // GeoJSON is in longitude and latitude (RFC 7946, section 4).
  in_degrees_ = !package && !shapefile && crs && OSRIsLocal(crs.get()) == 0;
  if (in_degrees_) options_ = {"RFC7946=YES", "COORDINATE_PRECISION=12"};
  options_.push_back(nullptr);
  const std::vector<std::string> outdated = package ? stage_earlier_package(to, name_) : std::vector<std::string>();
  if (std::filesystem::exists(path)) {
    file_ = open(watched(path), GDAL_OF_VECTOR | GDAL_OF_UPDATE);
  } else {
    // Older GIS programs warn about the newest version, which adds nothing that is used here.
    file_ = create(package     ? "GPKG"
                   : shapefile ? "ESRI Shapefile"
                               : "GeoJSON",
                   watched(path), 0, 0, 0, GDT_Unknown, {package ? "VERSION=1.2" : nullptr});
  }
  if (GDALDatasetStartTransaction(file_.get(), FALSE) == OGRERR_NONE) unfinished_.reset(file_.get());
  for (int i = GDALDatasetGetLayerCount(file_.get()) - 1; i >= 0; --i) {
    if (std::ranges::count(outdated, OGR_L_GetName(GDALDatasetGetLayer(file_.get(), i))) > 0)
      require_written(GDALDatasetDeleteLayer(file_.get(), i));
  }
}

OGRLayerH PolygonFile::layer_for(std::size_t level, OGRwkbGeometryType type,
                                 const std::vector<LabelSheet::Heading>& headings) {
  OGRLayerH& layer = layers_[level];
  if (layer) return layer;
  const std::string name = layer_name(name_, level);
  if (GDALDatasetGetLayerByName(file_.get(), name.c_str())) refuse_layer(name);
  layer = GDALDatasetCreateLayer(file_.get(), name.c_str(), crs_of(grid_).get(), type, options_.data());
  require(layer != nullptr, "it cannot be written");
  for (const auto& [title, kind] : headings)
    add_field(layer, title,
              std::array{OFTInteger, OFTInteger64, OFTReal, OFTString, OFTInteger64}.at(static_cast<int>(kind)));
  return layer;
}

std::vector<std::vector<Shape>> PolygonFile::whole_shapes_of(const Image& labels, const std::vector<Label>& present,
                                                             Voxel corner, Generalisation how,
                                                             const std::stop_token& stop) const {
  const std::array<double, 6> place = geotransform_at(grid_, corner);
  if (!labels.metadata().covered) return shapes_of_labels(labels, present, place, in_degrees_, how, stop);
  std::vector<std::vector<Shape>> shapes(present.size());
  for (const Image& layer : whole_layers(labels)) {
    const std::vector<Label> own = labels_present(sum_labels(layer, layer, stop));
    auto traced = shapes_of_labels(layer, own, place, in_degrees_, how, stop);
    for (std::size_t i = 0; i < own.size(); ++i) {
      const auto row = std::ranges::lower_bound(present, own[i]);
      if (row != present.end() && *row == own[i]) shapes[row - present.begin()] = std::move(traced[i]);
    }
  }
  return shapes;
}

void PolygonFile::add_labels(std::size_t level, const Image& labels, const LabelSheet& sheet, Voxel corner,
                             Generalisation how, const std::stop_token& stop) {
  auto shapes = whole_shapes_of(labels, sheet.labels(), corner, how, stop);
  const bool single = std::ranges::all_of(shapes, [](const auto& parts) { return parts.size() == 1; });
  OGRLayerH layer = layer_for(level, single ? wkbPolygon : wkbMultiPolygon, sheet.headings());
  for (std::size_t row = 0; row < shapes.size(); ++row) {
    if (stop.stop_requested()) throw Cancelled();
    const Feature feature(OGR_F_Create(OGR_L_GetLayerDefn(layer)));
    fill_fields(feature.get(), sheet, row);
    OGR_F_SetGeometryDirectly(feature.get(), single ? shapes[row][0].release() : joined_parts(shapes[row]).release());
    require_written(OGR_L_CreateFeature(layer, feature.get()));
  }
}

OGRLayerH PolygonFile::layer_of_patches(const LabelStyles& legend) {
  OGRLayerH layer = layer_for(0, wkbPolygon,
                              {{"class", Type::large_whole},
                               {"name", Type::text},
                               {"colour", Type::text},
                               {grid_.ground ? "area_ha" : "area_px2"}});
  if (std::string_view(GDALGetDriverShortName(GDALGetDatasetDriver(file_.get()))) == "GPKG")
    set_default_style(file_.get(), name_, legend);
  return layer;
}

void PolygonFile::add_patch(OGRLayerH layer, Shape shape, Label number, const LabelStyle& style) const {
  double area = OGR_G_Area(shape.get()) / (grid_.space == Space::map ? grid_.pixel_area() : 1);
  if (grid_.ground) {
    OGREnvelope box;
    OGR_G_GetEnvelope(shape.get(), &box);
    area *= grid_.ground->at({(box.MinX + box.MaxX) / 2, (box.MinY + box.MaxY) / 2, 0}).area / 1e4;
  }
  const Feature feature(OGR_F_Create(OGR_L_GetLayerDefn(layer)));
  OGR_F_SetFieldInteger64(feature.get(), 0, number);
  OGR_F_SetFieldString(feature.get(), 1, style.name.c_str());
  OGR_F_SetFieldString(feature.get(), 2, text("#{:06x}", style.colour).c_str());
  OGR_F_SetFieldDouble(feature.get(), 3, area);
  OGR_F_SetGeometryDirectly(feature.get(), shape.release());
  require_written(OGR_L_CreateFeature(layer, feature.get()));
}

void PolygonFile::add_patches(const Labels& classes, Voxel corner, Generalisation how, const std::stop_token& stop) {
  LabelStyles legend;
  for (const LabelRun& run : runs_of(classes.image)) {
    if (!legend.contains(run.label)) legend[run.label] = classes.style(run.label);
  }
  std::vector<Label> present;
  for (const auto& entry : legend) present.push_back(entry.first);
  auto shapes = shapes_of_labels(classes.image, present, geotransform_at(grid_, corner), in_degrees_, how, stop);
  OGRLayerH layer = layer_of_patches(legend);
  for (std::size_t i = 0; i < present.size(); ++i) {
    if (stop.stop_requested()) throw Cancelled();
    for (Shape& part : shapes[i]) add_patch(layer, std::move(part), present[i], legend.at(present[i]));
  }
}

void PolygonFile::add_patches(GDALDatasetH classes, const LabelStyles& legend, const Path& scratch,
                              const std::stop_token& stop) {
  const Dataset placed(GDALCreateCopy(GDALGetDriverByName("VRT"), "", classes, FALSE, nullptr, nullptr, nullptr));
  GDALSetGeoTransform(placed.get(), geotransform_of(grid_).data());
  const Dataset held = create("GPKG", watched(scratch));
  OGRLayerH patches = GDALDatasetCreateLayer(held.get(), "patches", nullptr, wkbPolygon,
                                             std::array<const char*, 2>{"SPATIAL_INDEX=NO", nullptr}.data());
  require(patches != nullptr, "it cannot be written");
  add_field(patches, "class", OFTInteger64);
  require_written(GDALDatasetStartTransaction(held.get(), FALSE));
  GDALRasterBandH band = GDALGetRasterBand(placed.get(), 1);
  const auto goes_on = [](double, const char*, void* token) {
    return static_cast<std::stop_token*>(token)->stop_requested() ? 0 : 1;
  };
  std::stop_token token = stop;
  const CPLErr traced = GDALPolygonize(band, band, patches, 0, nullptr, goes_on, &token);
  if (stop.stop_requested()) throw Cancelled();
  require(traced == CE_None, "its patches cannot be traced");
  require_written(GDALDatasetCommitTransaction(held.get()));
  OGRLayerH layer = layer_of_patches(legend);
  while (const Feature patch{OGR_L_GetNextFeature(patches)}) {
    const auto number = static_cast<Label>(OGR_F_GetFieldAsInteger64(patch.get(), 0));
    add_patch(layer, Shape(OGR_F_StealGeometry(patch.get())), number, style_of(legend, number));
  }
}

void PolygonFile::finish() {
  if (unfinished_) require_written(GDALDatasetCommitTransaction(unfinished_.release()));
  gdal::finish(std::move(file_));
  std::vector<std::string> names;
  for (const auto& entry : layers_) names.push_back(layer_name(name_, entry.first));
  if (has_extension(staged_, ".gpkg")) sign_layers(staged_, names);
}

}  // namespace tessera::io::gdal

namespace tessera::io {

void write_polygons(const std::vector<Labels>& layers, const Image& image, const Destination& to,
                    const std::stop_token& stop, const std::string& name, Generalisation how) {
  const Image& first = layers.at(0).image;
  if (first.size().z > 1) throw FileError(to.path(), "only 2D labels can be written as polygons");
  const auto& scene = image.metadata().window_in;
  const RasterWindow whole = scene && !scene->reduced ? *scene : RasterWindow{first.size(), first.geometry()};
  const auto write = [&](const Destination& joined) {
    gdal::PolygonFile file(joined, name, whole.geometry);
    if (how.dissolve) file.add_patches(layers[0], whole.corner, how, stop);
    for (std::size_t level = 0; !how.dissolve && level < layers.size(); ++level)
      file.add_labels(level, layers[level].image, {layers[level], image}, whole.corner, how, stop);
    file.finish();
  };
  to.together([&](const Destination& joined) { joined.write([&](const Path&) { write(joined); }); });
}

}  // namespace tessera::io
