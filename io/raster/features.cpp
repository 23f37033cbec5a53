// Reading vector files.
#include <gdal_alg.h>

#include "core/base/text.hpp"
#include "core/labels/label_image.hpp"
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

/// The first layer of polygons, or else the first of all.
OGRLayerH main_layer(GDALDatasetH file) {
  for (int i = 0; i < GDALDatasetGetLayerCount(file); ++i) {
    if (dimension_of(GDALDatasetGetLayer(file, i)) == 2) return GDALDatasetGetLayer(file, i);
  }
  return GDALDatasetGetLayer(file, 0);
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

Image read_polygons(const Path& path, const Image& like) {
  const gdal::Dataset file = gdal::open(std::filesystem::absolute(path), GDAL_OF_VECTOR);
  OGRLayerH layer = main_layer(file.get());
  if (!layer || like.size().z > 1) throw Error("polygons can only be laid over a 2D image");
  const gdal::Crs crs = gdal::crs_of(like.geometry());
  OGRSpatialReferenceH own = OGR_L_GetSpatialRef(layer);
  const gdal::Transformation to_image(own && crs ? OCTNewCoordinateTransformation(own, crs.get()) : nullptr);
  gdal::require(to_image || !own || !crs, "its coordinates cannot be turned into the image's");
  Image labels = Image::zeros(SampleType::uint32, like.size(), like.geometry());
  std::vector<gdal::Shape> owned;
  std::vector<OGRGeometryH> shapes;
  std::vector<double> numbers;
  for (double number = 1; const gdal::Feature feature{OGR_L_GetNextFeature(layer)}; ++number) {
    gdal::Shape shape(OGR_F_StealGeometry(feature.get()));
    if (!shape || OGR_G_GetDimension(shape.get()) != 2 ||
        (to_image && OGR_G_Transform(shape.get(), to_image.get()) != OGRERR_NONE))
      continue;
    shapes.push_back(owned.emplace_back(std::move(shape)).get());
    numbers.push_back(number);
  }
  if (shapes.empty() && feature_kind(path) != "polygons")
    throw Error(text("it holds {}, not polygons", feature_kind(path)));
  const int band = 1;
  gdal::require(
      GDALRasterizeGeometries(gdal::wrap(labels).get(), 1, &band, static_cast<int>(shapes.size()), shapes.data(),
                              nullptr, nullptr, numbers.data(), nullptr, nullptr, nullptr) == CE_None,
      "its polygons cannot be drawn");
  if (std::ranges::max(labels.samples<Label>()) == 0) throw Error("none of its polygons lies on the image");
  return labels;
}

}  // namespace tessera::io
