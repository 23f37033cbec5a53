#include "io/formats/raster/degrees.hpp"

#include "io/formats/raster/georeference.hpp"

namespace tessera::io {
namespace {

std::optional<Vec3> taken_through(const std::shared_ptr<void>& transformation, Vec3 place) {
  auto* handle = static_cast<OGRCoordinateTransformationH>(transformation.get());
  if (!handle || OCTTransform(handle, 1, &place.x, &place.y, nullptr) == 0) return {};
  return place;
}

}  // namespace

Degrees::Degrees(const Geometry& map) {
  if (map.space != Space::map || map.crs.empty()) return;
  const gdal::Crs own = gdal::crs_of(map);
  const gdal::Crs degrees = gdal::crs_of({.crs = "EPSG:4326"});
  forward_ = gdal::Transformation(OCTNewCoordinateTransformation(own.get(), degrees.get()));
  back_ = gdal::Transformation(OCTNewCoordinateTransformation(degrees.get(), own.get()));
}

std::optional<LatLon> Degrees::at(Vec3 world) const {
  const auto place = taken_through(forward_, world);
  return place ? std::optional(LatLon{place->y, place->x}) : std::nullopt;
}

std::optional<Vec3> Degrees::world_at(LatLon place) const {
  return taken_through(back_, {place.longitude, place.latitude});
}

}  // namespace tessera::io
