#include "io/formats/raster/reproject.hpp"

#include <gdalwarper.h>

#include "core/image/frames.hpp"
#include "core/image/no_data.hpp"
#include "io/formats/raster/georeference.hpp"

namespace tessera::io {
namespace {

void warp(const Image& from, Image& to, Interpolation interpolation) {
  const bool nearest = interpolation == Interpolation::nearest;
  // A float with all bits set has no value.
  std::ranges::fill(to.writable_bytes(), nearest ? std::byte{0} : std::byte{0xFF});
  const gdal::Dataset source = gdal::wrap(from);
  const gdal::Dataset target = gdal::wrap(to);
  for (int band = 1; band <= from.channels() && !is_integer(from.type()); ++band)
    GDALSetRasterNoDataValue(GDALGetRasterBand(source.get(), band), NAN);
  const CPLErr result =
      GDALReprojectImage(source.get(), nullptr, target.get(), nullptr, nearest ? GRA_NearestNeighbour : GRA_Bilinear, 0,
                         0.01, nullptr, nullptr, nullptr);
  gdal::require(result == CE_None, "it cannot be brought into the image's coordinate system");
}

}  // namespace

Image in_system_of(const Image& like, const Image& image, Interpolation interpolation) {
  Geometry own = image.geometry();
  if (own.crs.empty() || like.geometry().crs.empty() || own.crs == like.geometry().crs) return image;
  if (OSRIsSame(gdal::crs_of(own).get(), gdal::crs_of(like.geometry()).get())) {
    own.crs = like.geometry().crs;
    Image respelled = image;
    respelled.set_geometry(own);
    return respelled;
  }
  const bool nearest = interpolation == Interpolation::nearest;
  Image result = for_each_frame(image, [&](const Image& frame) {
    const Image from = nearest ? on_grid_of(frame, frame) : with_gaps_as_nan(frame);
    Image warped(nearest ? from.type() : SampleType::float32, like.size(), like.geometry(), from.channels());
    warp(from, warped, interpolation);
    return warped;
  });
  result.metadata() = image.metadata();
  result.metadata().scalings.clear();
  return result;
}

}  // namespace tessera::io
