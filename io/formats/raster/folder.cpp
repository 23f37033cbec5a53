// A folder of pictures: frames if they lie at one place, and otherwise the tiles of a mosaic.
#include <cpl_string.h>
#include <gdal_utils.h>
#include <algorithm>
#include <regex>

#include "core/base/text.hpp"
#include "io/formats/raster/georeference.hpp"
#include "io/formats/raster/planes.hpp"
#include "io/formats/raster/raster.hpp"

namespace tessera::io {
namespace {

/// In natural order, so that 2 comes before 10.
std::vector<std::string> pictures_in(const Path& folder) {
  std::vector<std::string> files;
  for (const Path& file : std::filesystem::directory_iterator(folder)) {
    const bool picture = has_any_extension(file, {".png", ".tif", ".tiff", ".jp2", ".hgt"});
    if (picture && !file.filename().string().starts_with('.')) files.push_back(gdal::name_for(file));
  }
  static const std::regex number(R"((\d+))");
  static const std::regex padding(R"(0*(\d{20}))");
  std::ranges::sort(files, {}, [](const std::string& file) {
    const std::string padded = std::regex_replace(Path(file).filename().string(), number, std::string(20, '0') + "$1");
    return std::regex_replace(padded, padding, "$1");
  });
  return files;
}

double ground_covered(GDALDatasetH dataset) {
  return gdal::geometry_of(dataset).pixel_area() * GDALGetRasterXSize(dataset) * GDALGetRasterYSize(dataset);
}

/// The tiles as one virtual raster. Between them there is no data.
ImageEntry mosaic(const Path& folder, const std::string& name, const std::vector<std::string>& tiles,
                  const OpenOptions& options) {
  CPLStringList flags(CSLTokenizeString("-strict -resolution highest"));
  if (!gdal::bands_in(tiles[0], false).back().alpha) flags.AddString("-addalpha");
  const gdal::Owned<GDALBuildVRTOptions*, GDALBuildVRTOptionsFree> how(GDALBuildVRTOptionsNew(flags.List(), nullptr));
  const CPLStringList names(tiles);
  const gdal::Dataset whole(GDALBuildVRT("", names.size(), nullptr, names.List(), how.get(), nullptr));
  gdal::require(whole != nullptr, "its rasters are of different places, but do not make one mosaic");
  const std::string description = GDALGetMetadata(whole.get(), "xml:VRT")[0];
  const gdal::BandSources offered = gdal::bands_in(description, false);
  gdal::Planes planes{{gdal::plane_from(offered, options)}};
  double covered = 0;
  for (const std::string& tile : tiles) covered += ground_covered(gdal::open(tile, GDAL_OF_RASTER).get());
  if (covered > 1.25 * ground_covered(whole.get()))
    planes.warnings.push_back(text(
        "The {} files were joined as a mosaic, but overlap widely; there the last by name is taken.", tiles.size()));
  ImageEntry found = gdal::found_from(folder, name, offered, std::move(planes), options.no_data);
  // This alpha is the mosaic's own way to mark its gaps, and no band that the user could miss.
  const auto quietened = [](Image image) {
    std::erase_if(image.metadata().warnings, [](const std::string& words) { return words.starts_with("Its alpha"); });
    return image;
  };
  found.read = [=, read = found.read](Context& context) { return quietened(read(context)); };
  found.read_part = [=, read = found.read_part](const ReadRegion& part, Context& context) {
    return quietened(read(part, context));
  };
  return found;
}

}  // namespace

std::optional<ImageEntry> find_pictures(const Path& folder, const OpenOptions& options) {
  const std::vector<std::string> files = pictures_in(folder);
  if (files.empty()) return {};
  if (!options.stack.empty())
    throw Error("nothing can be stacked on a folder of pictures; convert it to one file first");
  const std::string name = std::filesystem::canonical(folder).stem().string();
  const auto place = [](const std::string& file) {
    return about_file(file, [&] { return gdal::geometry_of(gdal::open(file, GDAL_OF_RASTER).get()).to_world; });
  };
  const Affine first = place(files[0]);
  if (std::ranges::any_of(files, [&](const std::string& file) { return place(file) != first; }))
    return mosaic(folder, name, files, options);
  gdal::Planes planes;
  for (const std::string& file : files)
    planes.planes.push_back(
        about_file(file, [&] { return gdal::plane_from(gdal::bands_in(file, !options.as_labels), options); }));
  return gdal::found_from(folder, name, gdal::bands_in(files[0], !options.as_labels), std::move(planes),
                          options.no_data);
}

}  // namespace tessera::io
