// Reading vector files.
#include <gdal_alg.h>

#include <numeric>
#include <regex>

#include "core/base/text.hpp"
#include "core/image/resample.hpp"
#include "core/labels/attribute_table.hpp"
#include "core/labels/runs.hpp"
#include "io/raster/georeference.hpp"
#include "io/raster/raster.hpp"

namespace tessera::io {
namespace {

/// 0 for points, 1 for lines and 2 for polygons, by the first feature; -1 if there is none.
int dimension_of(OGRLayerH layer) {
  const gdal::Feature first(OGR_L_GetNextFeature(layer));
  OGR_L_ResetReading(layer);
  return first && OGR_F_GetGeometryRef(first.get()) ? OGR_G_GetDimension(OGR_F_GetGeometryRef(first.get())) : -1;
}

/// The first layer of polygons, or else of lines, or else of points, or else the first of all.
OGRLayerH main_layer(GDALDatasetH file) {
  for (const int dimension : {2, 1, 0}) {
    for (int i = 0; i < GDALDatasetGetLayerCount(file); ++i) {
      if (dimension_of(GDALDatasetGetLayer(file, i)) == dimension) return GDALDatasetGetLayer(file, i);
    }
  }
  return GDALDatasetGetLayer(file, 0);
}

/// A file's features, in the coordinates of an image.
struct Features {
  std::vector<gdal::Shape> shapes;  ///< Null for one that has no place there.
  Table fields;
};

void add_cells(Table& fields, OGRFeatureH feature) {
  for (int i = 0; i < std::ssize(fields.columns); ++i) {
    const OGRFieldType type = OGR_Fld_GetType(OGR_F_GetFieldDefnRef(feature, i));
    const bool set = OGR_F_IsFieldSetAndNotNull(feature, i) != 0;
    if (type == OFTInteger || type == OFTInteger64 || type == OFTReal) {
      fields.columns[i].values.push_back(set ? OGR_F_GetFieldAsDouble(feature, i) : NAN);
    } else {
      fields.columns[i].words.emplace_back(set ? OGR_F_GetFieldAsString(feature, i) : "");
    }
  }
}

Features read_features(const Path& path, const Image& like) {
  const gdal::Dataset file = gdal::open(std::filesystem::absolute(path), GDAL_OF_VECTOR);
  OGRLayerH layer = main_layer(file.get());
  if (!layer || like.size().z > 1) throw Error("polygons can only be laid over a 2D image");
  const gdal::Crs crs = gdal::crs_of(like.geometry());
  OGRSpatialReferenceH own = OGR_L_GetSpatialRef(layer);
  const gdal::Transformation to_image(own && crs ? OCTNewCoordinateTransformation(own, crs.get()) : nullptr);
  gdal::require(to_image || !own || !crs, "its coordinates cannot be turned into the image's");
  Features features;
  OGRFeatureDefnH definition = OGR_L_GetLayerDefn(layer);
  for (int i = 0; i < OGR_FD_GetFieldCount(definition); ++i)
    features.fields.columns.push_back({OGR_Fld_GetNameRef(OGR_FD_GetFieldDefn(definition, i)), {}});
  while (const gdal::Feature feature{OGR_L_GetNextFeature(layer)}) {
    gdal::Shape& shape = features.shapes.emplace_back(OGR_F_StealGeometry(feature.get()));
    if (shape &&
        (OGR_G_IsEmpty(shape.get()) || (to_image && OGR_G_Transform(shape.get(), to_image.get()) != OGRERR_NONE)))
      shape.reset();
    add_cells(features.fields, feature.get());
  }
  return features;
}

/// Where the polygons of an image that is no map lie: in its pixels, with y negative.
Vec3 world_of(Vec3 place, const Image& like) {
  if (like.geometry().space == Space::map) return place;
  const Voxel corner = like.metadata().excerpt_of ? like.metadata().excerpt_of->corner : Voxel();
  return like.geometry().to_world({place.x - 0.5 - corner.x, -place.y - 0.5 - corner.y, 0});
}

std::optional<Rectangle> area_of(OGRGeometryH shape, const Image& like) {
  OGREnvelope box;
  OGR_G_GetEnvelope(shape, &box);
  // A point's envelope has no size.
  const double rim = like.geometry().space == Space::map ? like.geometry().spacing().x : 1;
  std::vector<Vec3> corners;
  for (const double x : {box.MinX - rim, box.MaxX + rim}) {
    for (const double y : {box.MinY - rim, box.MaxY + rim}) corners.push_back(world_of({x, y, 0}, like));
  }
  return area_around(corners, like);
}

Image drawn(const Features& features, const std::vector<double>& numbers, const Image& like) {
  Image labels = Image::zeros(SampleType::uint32, like.size(), like.geometry());
  std::vector<OGRGeometryH> shapes;
  std::vector<double> burnt;
  for (std::size_t i = 0; i < features.shapes.size(); ++i) {
    if (!features.shapes[i] || !area_of(features.shapes[i].get(), like)) continue;
    shapes.push_back(features.shapes[i].get());
    burnt.push_back(numbers[i]);
  }
  const gdal::Dataset canvas = gdal::wrap(labels);
  if (const auto& scene = like.metadata().excerpt_of; scene && like.geometry().space != Space::map)
    GDALSetGeoTransform(canvas.get(),
                        std::array<double, 6>{1.0 * scene->corner.x, 1, 0, -1.0 * scene->corner.y, 0, -1}.data());
  const int band = 1;
  gdal::require(GDALRasterizeGeometries(canvas.get(), 1, &band, static_cast<int>(shapes.size()), shapes.data(), nullptr,
                                        nullptr, burnt.data(), nullptr, nullptr, nullptr) == CE_None,
                "its features cannot be drawn");
  return labels;
}

/// The classes' numbers, if these are the patches of a map of ours.
std::optional<std::vector<double>> class_numbers_of(const Table& fields) {
  const auto& columns = fields.columns;
  if (columns.size() < 3 || columns[0].title != "class" || columns[1].title != "name" || columns[2].title != "colour")
    return {};
  const auto is_label = [](double number) {
    return number >= 1 && number <= UINT32_MAX && number == std::floor(number);
  };
  return !columns[0].values.empty() && std::ranges::all_of(columns[0].values, is_label)
             ? std::optional(columns[0].values)
             : std::nullopt;
}

std::vector<SegmentName> names_in(const AttributeTable& table, const std::vector<double>& numbers) {
  // Those that nobody chose would only fill the memory.
  static const std::regex automatic(R"((Segment|Region|Label|Object) \d{1,10})");
  static const std::regex colour_code("#[0-9a-fA-F]{6}");
  const auto names = table.find("name");
  const auto colours = table.find("colour");
  std::map<Label, SegmentName> named;
  for (std::size_t row = 0; names && row < table.rows(); ++row) {
    const auto label = static_cast<Label>(numbers[row]);
    const std::string name = table.words(*names, row);
    const std::string colour = colours ? table.words(*colours, row) : "";
    if (name.empty() || named.contains(label) || std::regex_match(name, automatic)) continue;
    named[label] = {label, name, {}};
    if (std::regex_match(colour, colour_code)) named[label].colour = std::stoul(colour.substr(1), nullptr, 16);
  }
  std::vector<SegmentName> all;
  for (const auto& entry : named) all.push_back(entry.second);
  return all;
}

}  // namespace

bool is_vector(const Path& path) {
  const auto endings = {".gpkg", ".geojson", ".json", ".shp", ".fgb"};
  if (std::ranges::none_of(endings, [&](const char* ending) { return has_ending(path, ending); })) return false;
  gdal::start();
  const gdal::Dataset dataset(
      GDALOpenEx(std::filesystem::absolute(path).c_str(), GDAL_OF_VECTOR, nullptr, nullptr, nullptr));
  return dataset && GDALDatasetGetLayerCount(dataset.get()) > 0;
}

std::string feature_kind(const Path& path) {
  const gdal::Dataset file = gdal::open(std::filesystem::absolute(path), GDAL_OF_VECTOR);
  const int dimension = dimension_of(main_layer(file.get()));
  return dimension == 0 ? "points" : dimension == 1 ? "lines" : "polygons";
}

std::optional<Box> box_of_features(const Path& path, const Image& like) {
  Box box;
  const Features features = read_features(path, like);
  for (const gdal::Shape& shape : features.shapes) {
    if (const auto area = shape ? area_of(shape.get(), like) : std::nullopt)
      box = joined(box, box_of(*area, like.size()));
  }
  return box.size.count() > 0 ? std::optional(box) : std::nullopt;
}

Image read_polygons(const Path& path, const Image& like) {
  Features features = read_features(path, like);
  const auto classes = class_numbers_of(features.fields);
  std::vector<double> numbers(features.shapes.size());
  std::iota(numbers.begin(), numbers.end(), 1);
  if (classes) numbers = *classes;
  Image labels = drawn(features, numbers, like);
  const auto table = std::make_shared<const AttributeTable>(std::move(features.fields));
  labels.metadata().segments = names_in(*table, numbers);
  if (!classes) labels.metadata().attributes = table;
  if (like.metadata().excerpt_of) return labels;

  ByLabel<std::uint8_t> seen;
  for (const Stretch& run : runs_of(labels)) seen[run.label] = 1;
  const std::size_t present = seen.labels_where([](std::uint8_t there) { return there != 0; }).size();
  if (present == 0) throw Error(text("none of its {} lies on the image", feature_kind(path)));
  if (!classes && present < numbers.size())
    labels.metadata().warnings.push_back(
        text("{} of its {} features are left out: they lie off the image or under others, or cover no pixel's centre.",
             numbers.size() - present, numbers.size()));
  return labels;
}

}  // namespace tessera::io
