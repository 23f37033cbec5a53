#include "io/formats/raster/polygon_file.hpp"

#include <gdal_alg.h>

#include <set>

#include "core/base/text.hpp"
#include "core/cpu/parallel.hpp"
#include "core/labels/label_sums.hpp"
#include "io/file/destination.hpp"
#include "io/file/transaction.hpp"
#include "io/formats/raster/arrow_layer.hpp"
#include "io/formats/raster/geopackage.hpp"
#include "io/formats/raster/georeference.hpp"
#include "io/formats/raster/package_layer.hpp"
#include "io/formats/raster/qgis_style.hpp"
#include "io/formats/raster/watched_files.hpp"

namespace tessera::io::gdal {
namespace {

using Type = LabelSheet::Type;

void require_written(OGRErr status) { require(status == OGRERR_NONE, "it cannot be written"); }

/// The cell that a field of this type gets from a sheet.
void add_cell(FeatureBatch& batch, Type type, const LabelSheet& sheet, std::size_t row, int column) {
  if (type == Type::text) return batch.add_text(sheet.words(row, column));
  if (const std::string digits = type == Type::digits ? sheet.words(row, column) : ""; !digits.empty()) {
    batch.cells.emplace_back(std::int64_t{std::strtoll(digits.c_str(), nullptr, 10)});
    return;
  }
  const double value = sheet.number(row, column);
  const double most = type == Type::whole ? INT32_MAX : 9e18;
  // SQLite keeps no sign of a zero.
  batch.cells.push_back(std::isnan(value)    ? Cell()
                        : type == Type::real ? Cell(value + 0.0)
                                             : Cell(static_cast<std::int64_t>(std::clamp(value, -most, most))));
}

/// By the shoelace formula, of a ring that is closed.
double area_inside(const Line& ring) {
  const std::size_t last = ring.size() - 1;
  double twice = 0;
  for (std::size_t i = 0; i <= last; ++i)
    twice += ring[i][0] * (ring[i == last ? 0 : i + 1][1] - ring[i == 0 ? last : i - 1][1]);
  return std::abs(twice) / 2;
}

Rings rings_in(OGRGeometryH polygon) {
  Rings rings;
  for (int i = 0; i < OGR_G_GetGeometryCount(polygon); ++i) {
    OGRGeometryH ring = OGR_G_GetGeometryRef(polygon, i);
    Line& line = rings.emplace_back(OGR_G_GetPointCount(ring));
    OGR_G_GetPoints(ring, line[0].data(), sizeof line[0], &line[0][1], sizeof line[0], nullptr, 0);
  }
  return rings;
}

/// The features' own shapes, for the rows of a sheet that have one.
struct OwnShapes {
  std::vector<std::size_t> rows;
  std::vector<Shape> shapes;
  OGRwkbGeometryType type = wkbUnknown;

  explicit OwnShapes(const LabelSheet& sheet) {
    std::set<OGRwkbGeometryType> types;
    for (std::size_t row = 0; row < sheet.labels().size(); ++row) {
      const std::size_t feature = sheet.labels()[row] - 1;
      if (feature >= sheet.shapes().size() || sheet.shapes()[feature].empty()) continue;
      const std::string& wkb = sheet.shapes()[feature];
      OGRGeometryH shape = nullptr;
      require(OGR_G_CreateFromWkbEx(wkb.data(), nullptr, &shape, wkb.size()) == OGRERR_NONE,
              "the shape of a feature is damaged");
      shapes.emplace_back(shape);
      rows.push_back(row);
      types.insert(OGR_G_GetGeometryType(shape));
    }
    if (types.size() == 1) type = *types.begin();
    if (types.size() != 2 || OGR_GT_GetCollection(*types.begin()) != *types.rbegin()) return;
    type = *types.rbegin();
    for (Shape& shape : shapes) shape.reset(OGR_G_ForceTo(shape.release(), type, nullptr));
  }
};

void add_row_of_sheet(FeatureBatch& batch, const FeatureLayer& layer, const LabelSheet& sheet, std::size_t row) {
  for (int column = 0; const LabelSheet::Heading& heading : layer.headings())
    add_cell(batch, heading.type, sheet, row, column++);
}

const char* driver_of_polygons(const Path& path) {
  if (has_extension(path, ".gpkg")) return "GPKG";
  if (has_extension(path, ".shp")) return "ESRI Shapefile";
  return has_extension(path, ".parquet") ? "Parquet" : "GeoJSON";
}

}  // namespace

PolygonFile::PolygonFile(const Destination& to, std::string name, const RasterWindow& grid)
    : staged_(to.transaction().staged(to.path().filename())), name_(std::move(name)), grid_(grid.geometry) {
  const char* driver = driver_of_polygons(staged_);
  const Crs crs = crs_of(grid_);
  // GeoJSON is in longitude and latitude (RFC 7946, section 4).
  in_degrees_ = std::string_view(driver) == "GeoJSON" && crs && OSRIsLocal(crs.get()) == 0;
  const std::vector<std::string> outdated =
      is_package() ? stage_earlier_package(to, name_) : std::vector<std::string>();
  if (std::filesystem::exists(staged_)) {
    file_ = open(watched(staged_), GDAL_OF_VECTOR | GDAL_OF_UPDATE);
  } else {
    // Large pages are written in far fewer calls, but even an empty GeoPackage has some thirty.
    const CPLConfigOptionSetter pages("OGR_SQLITE_PRAGMA", grid.size.count() > 1 << 22 ? "page_size=65536" : nullptr,
                                      false);
    // Older GIS programs warn about the newest version, which adds nothing that is used here.
    file_ = create(driver, watched(staged_), 0, 0, 0, GDT_Unknown, {is_package() ? "VERSION=1.2" : nullptr});
  }
  for (int i = GDALDatasetGetLayerCount(file_.get()) - 1; i >= 0; --i) {
    if (std::ranges::count(outdated, OGR_L_GetName(GDALDatasetGetLayer(file_.get(), i))) > 0)
      require_written(GDALDatasetDeleteLayer(file_.get(), i));
  }
}

FeatureLayer& PolygonFile::layer_for(std::size_t level, OGRwkbGeometryType type,
                                     const std::vector<LabelSheet::Heading>& headings, const LabelStyles* legend) {
  if (layers_.contains(level)) return *layers_.at(level);
  if (!file_) file_ = open(watched(staged_), GDAL_OF_VECTOR | GDAL_OF_UPDATE);
  const std::string name = layer_name(name_, level);
  if (GDALDatasetGetLayerByName(file_.get(), name.c_str())) refuse_layer(name);
  std::vector<const char*> options;
  if (has_extension(staged_, ".shp")) options = {"ENCODING=UTF-8"};
  if (in_degrees_) options = {"RFC7946=YES", "COORDINATE_PRECISION=12"};
  const auto takes_usual_name = [](const LabelSheet::Heading& one) {
    return in_lower_case(one.title).starts_with("geometry");
  };
  if (has_extension(staged_, ".parquet") && std::ranges::any_of(headings, takes_usual_name))
    options = {"GEOMETRY_NAME=geom"};
  options.push_back(nullptr);
  OGRLayerH layer = GDALDatasetCreateLayer(file_.get(), name.c_str(), crs_of(grid_).get(), type, options.data());
  require(layer != nullptr, "it cannot be written");
  for (const auto& [title, kind] : headings)
    add_field(layer, title,
              std::array{OFTInteger, OFTInteger64, OFTReal, OFTString, OFTInteger64}.at(static_cast<int>(kind)));
  if (!is_package()) return *layers_.emplace(level, std::make_unique<ArrowLayer>(layer, headings)).first->second;

  if (legend) set_default_style(file_.get(), name, *legend);
  gdal::finish(std::move(file_));
  return *layers_.emplace(level, std::make_unique<PackageLayer>(staged_, name, headings)).first->second;
}

void PolygonFile::add_labels(std::size_t level, const LabelSheet& sheet, Voxel corner, Generalisation how,
                             const std::stop_token& stop) {
  if (!sheet.shapes().empty() && !how.smooth && how.simplify == 0) {
    const OwnShapes own(sheet);
    FeatureLayer& layer = layer_for(level, own.type, sheet.headings());
    const auto make = [&](std::size_t i, FeatureBatch& batch) {
      batch.add_shape(own.shapes[i].get());
      add_row_of_sheet(batch, layer, sheet, own.rows[i]);
    };
    return layer.add(own.rows.size(), make, stop);
  }
  const OutlineStyle style{geotransform_at(grid_, corner), in_degrees_, how};
  const Image& labels = sheet.image();
  const bool are_all_shown = !labels.metadata().covered && sheet.runs().labels() == sheet.labels();
  const Outlines outlines = are_all_shown ? outlines_of_labels(labels, sheet.runs(), style, stop)
                                          : outlines_of_overlapping(labels, sheet.labels(), style, stop);
  FeatureLayer& layer = layer_for(level, outlines.in_one_part ? wkbPolygon : wkbMultiPolygon, sheet.headings());
  const auto make = [&](std::size_t row, FeatureBatch& batch) {
    batch.add_shape(outlines.polygons_of(row), outlines.in_one_part);
    add_row_of_sheet(batch, layer, sheet, row);
  };
  layer.add(sheet.labels().size(), make, stop);
}

/// In hectares on a map, and otherwise in pixels.
double PolygonFile::area_of(const Rings& patch, const OGREnvelope& box) const {
  double area = area_inside(patch[0]);
  for (const Line& hole : std::span(patch).subspan(1)) area -= area_inside(hole);
  area /= grid_.space == Space::map ? grid_.pixel_area() : 1;
  if (grid_.ground) area *= grid_.ground->at({(box.MinX + box.MaxX) / 2, (box.MinY + box.MaxY) / 2, 0}).area / 1e4;
  return area;
}

void PolygonFile::add_patches(const Outlines& patches, const LabelStyles& legend, const std::stop_token& stop) {
  const std::vector<LabelSheet::Heading> headings{{"class", Type::large_whole},
                                                  {"name", Type::text},
                                                  {"colour", Type::text},
                                                  {grid_.ground ? "area_ha" : "area_px2"}};
  const auto make = [&](std::size_t patch, FeatureBatch& batch) {
    const std::vector<Rings> polygons = patches.polygons_of(patch);
    const LabelStyle style = style_of(legend, patches.labels[patch]);
    batch.add_shape(polygons, true);
    batch.cells.emplace_back(std::int64_t{patches.labels[patch]});
    batch.add_text(style.name);
    batch.add_text(text("#{:06x}", style.colour));
    batch.cells.emplace_back(area_of(polygons[0], batch.boxes.back()));
  };
  layer_for(0, wkbPolygon, headings, &legend).add(patches.labels.size(), make, stop);
}

void PolygonFile::add_patches(const Labels& classes, Voxel corner, Generalisation how, const std::stop_token& stop) {
  const Outlines patches = outlines_of_patches(classes.image, {geotransform_at(grid_, corner), in_degrees_, how}, stop);
  LabelStyles legend;
  for (const Label label : patches.labels) {
    if (!legend.contains(label)) legend[label] = classes.style(label);
  }
  add_patches(patches, legend, stop);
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
  std::vector<Rings> polygons;
  Outlines some{.labels = {}, .polygons_of = [&](std::size_t i) { return std::vector<Rings>{polygons[i]}; }};
  while (const Feature patch{OGR_L_GetNextFeature(patches)}) {
    some.labels.push_back(static_cast<Label>(OGR_F_GetFieldAsInteger64(patch.get(), 0)));
    polygons.push_back(rings_in(OGR_F_GetGeometryRef(patch.get())));
    if (polygons.size() < 1 << 14) continue;
    add_patches(some, legend, stop);
    some.labels.clear();
    polygons.clear();
  }
  add_patches(some, legend, stop);
}

void PolygonFile::finish() {
  for (const auto& entry : layers_) entry.second->finish();
  layers_.clear();
  if (file_) gdal::finish(std::move(file_));
}

}  // namespace tessera::io::gdal

namespace tessera::io {

void write_polygons(const std::vector<Labels>& layers, const Image& image, const Destination& to,
                    const std::stop_token& stop, const std::string& name, Generalisation how,
                    const SheetUser& meanwhile) {
  const Image& first = layers.at(0).image;
  if (first.size().z > 1) throw FileError(to.path(), "only 2D labels can be written as polygons");
  const auto& scene = image.metadata().window_in;
  const RasterWindow whole = scene && !scene->reduced ? *scene : RasterWindow{first.size(), first.geometry()};
  const auto write = [&](const Destination& joined) {
    gdal::PolygonFile file(joined, name, whole);
    if (how.dissolve) file.add_patches(layers[0], whole.corner, how, stop);
    for (std::size_t level = 0; !how.dissolve && level < layers.size(); ++level) {
      const LabelSheet sheet(layers[level], image);
      const auto use_sheet = [&] {
        if (meanwhile) meanwhile(level, sheet);
      };
      side_by_side({[&] { file.add_labels(level, sheet, whole.corner, how, stop); }, use_sheet});
    }
    file.finish();
  };
  to.together([&](const Destination& joined) { joined.write([&](const Path&) { write(joined); }); });
}

}  // namespace tessera::io
