#include <cpl_string.h>
#include <algorithm>

#include "core/base/text.hpp"
#include "io/formats/raster/georeference.hpp"
#include "io/formats/raster/microscopy.hpp"
#include "io/formats/raster/planes.hpp"
#include "io/formats/raster/raster.hpp"
#include "io/formats/raster/series.hpp"

namespace tessera::io {
namespace {

using gdal::BandSources;

std::vector<std::string> subdatasets_of(GDALDatasetH dataset) {
  std::vector<std::string> names;
  CSLConstList list = GDALGetMetadata(dataset, "SUBDATASETS");
  while (const char* name = CSLFetchNameValue(list, text("SUBDATASET_{}_NAME", names.size() + 1).c_str()))
    names.emplace_back(name);
  return names;
}

/// The pages of a TIFF that have the first one's size; a thumbnail is not a frame.
std::vector<std::string> pages_of(GDALDatasetH dataset, const std::string& file) {
  if (std::string_view(GDALGetDriverShortName(GDALGetDatasetDriver(dataset))) != "GTiff") return {file};
  std::vector<std::string> pages{file};
  const std::vector<std::string> names = subdatasets_of(dataset);
  for (std::size_t i = 1; i < names.size(); ++i) {
    const gdal::Dataset page = gdal::open(names[i], GDAL_OF_RASTER);
    if (gdal::size_of(page.get()) == gdal::size_of(dataset)) pages.push_back(names[i]);
  }
  return pages;
}

/// Nothing unless there are several, each with a date.
std::optional<gdal::DatedPlanes> dated_pages(const std::vector<std::string>& pages,
                                             const std::vector<gdal::Plane>& planes, const BandSources& offered) {
  if (pages.size() < 2 || pages.size() != planes.size()) return {};
  gdal::DatedPlanes dated{{}, offered};
  for (std::size_t i = 0; i < pages.size(); ++i) {
    const auto day = gdal::acquisition_date(gdal::open(pages[i], GDAL_OF_RASTER).get());
    if (!day) return {};
    dated.dates.push_back({*day, text("page {}", i + 1), planes[i]});
  }
  return dated;
}

/// Pages are frames, unless the file lays them out as a volume.
ImageEntry paged(const Path& path, GDALDatasetH dataset, const OpenOptions& options) {
  const std::vector<std::string> pages = pages_of(dataset, gdal::name_for(path));
  const auto layout = gdal::page_layout(dataset).value_or(gdal::PageLayout{.frames = static_cast<int>(pages.size())});
  if (layout.pages() != std::ssize(pages))
    throw Error(text("its description promises {} pages, but it has {}; save it as one OME-TIFF", layout.pages(),
                     pages.size()));
  gdal::Planes planes{{}, layout.slices, layout.voxel_mm};
  BandSources offered;
  for (int plane = 0; plane < layout.slices * layout.frames; ++plane) {
    offered.clear();
    for (int channel = 0; channel < layout.channels; ++channel) {
      const std::string& page = pages[layout.page(channel, plane % layout.slices, plane / layout.slices)];
      std::ranges::move(gdal::bands_in(page, !options.as_labels && layout.slices == 1), std::back_inserter(offered));
    }
    planes.planes.push_back(gdal::plane_from(offered, options));
  }
  if (const auto dated = layout.slices == 1 ? dated_pages(pages, planes.planes, offered) : std::nullopt)
    return gdal::series_from(path, path.stem().string(), *dated, options);
  return gdal::found_from(path, path.stem().string(), offered, std::move(planes), options.no_data);
}

ImageEntry from_bands(const Path& path, const std::string& name, const BandSources& offered,
                      const OpenOptions& options) {
  return gdal::found_from(path, name, offered, {{gdal::plane_from(offered, options)}}, options.no_data);
}

ImageEntry stacked(const Path& path, const OpenOptions& options) {
  BandSources offered;
  append_bands(offered, gdal::name_for(path), path.stem().string());
  append_bands(offered, options.stack);
  return from_bands(path, path.stem().string(), offered, options);
}

/// Each variable of a netCDF or HDF5 file is an image. Bands that are chosen with no image are chosen among them all.
std::vector<ImageEntry> variables(const Path& path, const std::vector<std::string>& names, const OpenOptions& options) {
  const bool as_bands = !options.bands.empty() && options.image == 0;
  std::vector<ImageEntry> found;
  BandSources all;
  for (const std::string& name : names) {
    const std::string variable = name.substr(name.find_last_of(":/") + 1);
    BandSources own;
    append_bands(as_bands ? all : own, name, variable);
    if (as_bands) continue;
    const bool chosen = std::ssize(found) + 1 == options.image;
    const OpenOptions of_others{.no_data = options.no_data, .clear = names.size() == 1 ? options.clear : ""};
    found.push_back(from_bands(path, variable, own, chosen ? options : of_others));
    const gdal::Dataset dataset = gdal::open(name, GDAL_OF_RASTER);
    found.back().size = size_text(gdal::size_of(dataset.get()));
  }
  return as_bands ? std::vector{from_bands(path, path.stem().string(), all, options)} : found;
}

}  // namespace

bool is_raster(const Path& path) {
  const std::string driver = gdal::driver_for(path, GDAL_OF_RASTER);
  if (driver != "GPKG") return !driver.empty();
  // That driver knows every GeoPackage, with rasters in it or not.
  return !is_vector(path) ||
         gdal::Dataset(GDALOpenEx(gdal::name_for(path).c_str(), GDAL_OF_RASTER, nullptr, nullptr, nullptr));
}

std::optional<Path> raster_behind_header(const Path& header) {
  if (!has_extension(header, ".hdr")) return {};
  for (const char* ending : {"", ".img", ".dat", ".bsq", ".bil", ".bip", ".raw", ".bin", ".flt", ".IMG", ".DAT"}) {
    Path data = Path(header).replace_extension(ending);
    if (std::filesystem::is_regular_file(data) && is_raster(data)) return data;
  }
  return {};
}

MapFacts map_facts(const Geometry& geometry) { return {gdal::epsg_of(geometry), gdal::geotransform_of(geometry)}; }

Geometry map_geometry(std::array<double, 6> geotransform, const std::string& crs, Extent size) {
  const gdal::Dataset without_bands = gdal::create("MEM", "", size.x, size.y, 0, GDT_Byte);
  GDALSetGeoTransform(without_bands.get(), geotransform.data());
  GDALSetSpatialRef(without_bands.get(), gdal::crs_of({.crs = crs}).get());
  return gdal::geometry_of(without_bands.get());
}

std::vector<ImageEntry> find_rasters(const Path& path, const OpenOptions& options) {
  if (!options.stack.empty()) return {stacked(path, options)};
  const gdal::Dataset dataset = gdal::open(gdal::name_for(path), GDAL_OF_RASTER);
  const std::vector<std::string> parts = subdatasets_of(dataset.get());
  if (GDALGetRasterCount(dataset.get()) == 0 && !parts.empty()) return variables(path, parts, options);
  return {paged(path, dataset.get(), options)};
}

}  // namespace tessera::io
