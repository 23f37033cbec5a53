#include "io/formats/raster/band_file.hpp"

#include <cpl_string.h>
#include <gdal_utils.h>
#include <gdalwarper.h>

#include "core/base/text.hpp"

namespace tessera::io::gdal {
namespace {

Geometry geometry_of_part(Geometry whole, const ReadRegion& part) {
  const Vec3 step{1.0 * part.box.size.x / part.size.x, 1.0 * part.box.size.y / part.size.y, 1};
  const Vec3 first = centre_of(part.box.corner) + (step - Vec3{1, 1, 1}) * 0.5;
  whole.to_world = whole.to_world * Affine{{{{step.x, 0, 0}, {0, step.y, 0}, {0, 0, 1}}}, first};
  return whole;
}

Vec3 first_pixel_of(const BandFile& grid, const BandFile& file) {
  return file.geometry.to_world.inverse()(grid.geometry.to_world.origin);
}

}  // namespace

BandFile::BandFile(const std::string& name)
    : dataset(open(name, GDAL_OF_RASTER)), geometry(geometry_of(dataset.get())), size(size_of(dataset.get())) {}

double BandFile::pixel_area() const {
  return geometry.ground ? geometry.ground->at(geometry.to_world.origin).area : geometry.pixel_area();
}

bool BandFile::covers_same(const BandFile& other) const {
  if (geometry.space != Space::map || other.geometry.space != Space::map) return size == other.size;
  return in_same_system(geometry, other.geometry) && std::ranges::all_of(std::array{0, 1, 2}, [&](int i) {
           const auto corner = [&](const BandFile& file) {
             return file.geometry.to_world({(i == 1) * file.size.x - 0.5, (i == 2) * file.size.y - 0.5});
           };
           return length(corner(*this) - corner(other)) < 0.01 * other.geometry.spacing().x;
         });
}

bool BandFile::is_in_step_with(const BandFile& grid) const {
  if (geometry.space != Space::map || geometry.to_world.axes != grid.geometry.to_world.axes ||
      !in_same_system(geometry, grid.geometry))
    return false;
  int declared = 0;
  GDALGetRasterNoDataValue(band(1), &declared);
  const Vec3 first = first_pixel_of(grid, *this);
  return declared != 0 && length(first - centre_of(nearest_voxel(first))) < 0.01;
}

void BandFile::translate(const std::string& words) {
  CPLStringList flags(CSLTokenizeString(("-of VRT " + words).c_str()));
  const Owned<GDALTranslateOptions*, GDALTranslateOptionsFree> how(GDALTranslateOptionsNew(flags.List(), nullptr));
  Dataset view(GDALTranslate("", dataset.get(), how.get(), nullptr));
  require(view != nullptr, "a part of it cannot be read");
  behind.push_front(std::exchange(dataset, std::move(view)));
}

void BandFile::narrow_to(const ReadRegion& part, Extent whole) {
  // A coarser file is enlarged first: GDAL would shift a window that begins within one of its pixels.
  if (size != whole) translate(text("-outsize {} {}", whole.x, whole.y));
  const Box& box = part.box;
  translate(text("-srcwin {} {} {} {} -outsize {} {}", box.corner.x, box.corner.y, box.size.x, box.size.y, part.size.x,
                 part.size.y));
  geometry = geometry_of_part(geometry, part);
  size = part.size;
}

void BandFile::move_onto(const BandFile& grid) {
  const Voxel first = nearest_voxel(first_pixel_of(grid, *this));
  translate(text("-srcwin {} {} {} {}", first.x, first.y, grid.size.x, grid.size.y));
  geometry = grid.geometry;
  size = grid.size;
}

void BandFile::warp_onto(const BandFile& grid) {
  if (geometry.space != Space::map || grid.geometry.space != Space::map)
    throw Error("band files without georeferencing must have the same size");
  const int bands = GDALGetRasterCount(dataset.get());
  Dataset warped = create("MEM", "", grid.size.x, grid.size.y, bands, GDT_Float32);
  GDALSetGeoTransform(warped.get(), geotransform_of(grid.geometry).data());
  GDALSetSpatialRef(warped.get(), crs_of(grid.geometry).get());
  for (int number = 1; number <= bands; ++number) {
    GDALSetRasterNoDataValue(GDALGetRasterBand(warped.get(), number), NAN);
    GDALFillRaster(GDALGetRasterBand(warped.get(), number), NAN, 0);
  }
  require(GDALReprojectImage(dataset.get(), nullptr, warped.get(), nullptr, GRA_NearestNeighbour, 0, 0, nullptr,
                             nullptr, nullptr) == CE_None,
          "the band files cannot be brought onto one grid");
  dataset = std::move(warped);
  size = grid.size;
}

void unite(BandFiles& files, BandFile& grid, const std::optional<ReadRegion>& part) {
  std::vector<BandFile*> alike;
  std::vector<BandFile*> elsewhere;
  for (auto& [name, file] : files) {
    if (&file != &grid && !file.covers_same(grid) && file.is_in_step_with(grid)) file.move_onto(grid);
    (&file == &grid || file.covers_same(grid) ? alike : elsewhere).push_back(&file);
  }
  for (const Extent whole = grid.size; BandFile* file : alike) {
    if (part) file->narrow_to(*part, whole);
  }
  for (BandFile* file : elsewhere) file->warp_onto(grid);
}

}  // namespace tessera::io::gdal
