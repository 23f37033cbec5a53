#include "io/raster/reproject.hpp"

#include <gdalwarper.h>

#include "core/image/no_data.hpp"
#include "io/raster/georeference.hpp"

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

void bring_into_system_of(const Image& like, NamedData& named, Interpolation interpolation) {
  for (Image* image : images_in(named.data))
    *image = about_file(named.name, [&] { return in_system_of(like, *image, interpolation); });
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
  const Image from = nearest ? on_grid_of(image, image) : with_gaps_as_nan(image.frame(0));
  Image result(nearest ? from.type() : SampleType::float32, like.size(), like.geometry(), from.channels());
  warp(from, result, interpolation);
  result.metadata() = image.metadata();
  result.metadata().scalings.clear();
  return result;
}

void bring_into_one_system(const Task& task, Request& request) {
  const Image first = request.inputs.at(0).image();
  for (std::size_t i = 1; i < request.inputs.size(); ++i) {
    const bool values = kind_of(request.inputs[i].data) == Kind::image && task.inputs.at(i).kinds.at(0) != Kind::labels;
    bring_into_system_of(first, request.inputs[i], values ? Interpolation::linear : Interpolation::nearest);
  }
  for (const Parameter& parameter : task.parameters) {
    if (!parameter.takes_data() || !request.arguments.has(parameter.name)) continue;
    Value value = request.arguments.values().at(parameter.name);
    const bool values = parameter.kind == Kind::image && !parameter.is_mask;
    for (NamedData& given : data_in(value))
      bring_into_system_of(first, given, values ? Interpolation::linear : Interpolation::nearest);
    request.arguments.set(parameter.name, std::move(value));
  }
}

}  // namespace tessera::io
