#include <cpl_string.h>
#include <cpl_vsi.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <regex>

#include "core/base/text.hpp"
#include "core/cpu/memory.hpp"
#include "core/image/crop.hpp"
#include "io/raster/bands.hpp"
#include "io/raster/georeference.hpp"
#include "io/raster/raster.hpp"

namespace tessera::io {
namespace {

using Bands = std::vector<gdal::BandSource>;

/// GDAL takes a relative name with a colon for one of its own.
std::string gdal_name(const Path& path) { return std::filesystem::absolute(path).lexically_normal().string(); }

std::string folder_name(const Path& folder) { return std::filesystem::canonical(folder).stem().string(); }

Image read_frames(const std::vector<Bands>& frames, Context& context) {
  if (frames.size() == 1) return gdal::read_bands(frames[0], context);
  Image all;
  std::span<std::byte> bytes;
  for (std::size_t i = 0; i < frames.size(); ++i) {
    context.report("Reading", static_cast<double>(i) / static_cast<double>(frames.size()));
    Context quiet;
    const Image frame = gdal::read_bands(frames[i], quiet);
    if (i == 0) {
      require_memory(std::ssize(frame.bytes()) * std::ssize(frames), "open fewer frames");
      all = Image(frame.type(), frame.size(), frame.geometry(), frame.channels(), static_cast<int>(frames.size()));
      all.metadata() = frame.metadata();
      bytes = all.writable_bytes();
    }
    if (frame.size() != all.size() || frame.type() != all.type() || frame.channels() != all.channels()) {
      throw Error(text("frame {} ({}) differs from the first in size, bands or sample type", i + 1,
                       Path(frames[i][0].file).filename().string()));
    }
    std::ranges::copy(frame.bytes(), &bytes[i * frame.bytes().size()]);
  }
  return all;
}

Found found_from(const Path& path, std::string name, const Bands& offered, std::vector<Bands> frames,
                 std::optional<double> no_data) {
  Found found{std::move(name), {}, [path, frames = std::move(frames), no_data](Context& context) {
                Image image = about_file(path, [&] { return read_frames(frames, context); });
                return no_data ? with_no_data(std::move(image), *no_data) : image;
              }};
  for (const gdal::BandSource& band : offered) found.bands.push_back(band.name);
  return found;
}

/// The pages of a TIFF that have the first one's size; a thumbnail is not a frame.
std::vector<std::string> pages_of(const std::string& file) {
  const gdal::Dataset dataset = gdal::open(file, GDAL_OF_RASTER);
  if (std::string_view(GDALGetDriverShortName(GDALGetDatasetDriver(dataset.get()))) != "GTiff") return {file};
  std::vector<std::string> pages{file};
  CSLConstList list = GDALGetMetadata(dataset.get(), "SUBDATASETS");
  for (int i = 2; const char* name = CSLFetchNameValue(list, text("SUBDATASET_{}_NAME", i).c_str()); ++i) {
    const gdal::Dataset page = gdal::open(name, GDAL_OF_RASTER);
    if (GDALGetRasterXSize(page.get()) == GDALGetRasterXSize(dataset.get()) &&
        GDALGetRasterYSize(page.get()) == GDALGetRasterYSize(dataset.get()))
      pages.emplace_back(name);
  }
  return pages;
}

}  // namespace

bool is_raster(const Path& path) { return !gdal::driver_for(path, GDAL_OF_RASTER).empty(); }

bool is_vector(const Path& path) {
  const auto endings = {".gpkg", ".geojson", ".json", ".shp", ".fgb"};
  if (std::ranges::none_of(endings, [&](const char* ending) { return has_ending(path, ending); })) return false;
  gdal::start();
  const gdal::Dataset dataset(GDALOpenEx(gdal_name(path).c_str(), GDAL_OF_VECTOR, nullptr, nullptr, nullptr));
  return dataset && GDALDatasetGetLayerCount(dataset.get()) > 0;
}

MapFacts map_facts(const Geometry& geometry) { return {gdal::epsg_of(geometry), gdal::geotransform_of(geometry)}; }

Found find_raster(const Path& path, const OpenOptions& options) {
  Bands offered;
  std::vector<Bands> frames;
  if (options.stack.empty()) {
    for (const std::string& page : pages_of(gdal_name(path)))
      frames.push_back(gdal::choose_bands(offered = gdal::bands_in(page, !options.as_labels), options.bands));
  } else {
    for (std::size_t i = 0; i <= options.stack.size(); ++i) {
      const Path& file = i == 0 ? path : options.stack[i - 1];
      Bands bands = about_file(file, [&] { return gdal::bands_in(gdal_name(file), true); });
      if (bands.size() == 1 && bands[0].name.empty()) bands[0].name = file.stem().string();
      offered.insert(offered.end(), bands.begin(), bands.end());
    }
    frames = {gdal::choose_bands(offered, options.bands)};
  }
  return found_from(path, path.stem().string(), offered, std::move(frames), options.no_data);
}

std::optional<Found> find_product(const Path& path, const OpenOptions& options) {
  gdal::start();
  const std::string root = (has_ending(path, ".zip") && !is_directory(path) ? "/vsizip/" : "") + gdal_name(path) + "/";
  // Sentinel-2 and Landsat name band files so; Sentinel-2's masks of each band start with MSK.
  static const std::regex band_file(R"(((?!MSK_).*_|)(B\d\d?|B8A)(_\d+m)?\.(jp2|tiff?))", std::regex::icase);
  std::map<std::string, std::pair<int, std::string>> widest;
  std::string scene;
  for (const std::string& file : gdal::strings_of(VSIReadDirRecursive(root.c_str()))) {
    std::smatch parts;
    const std::string name = Path(file).filename();
    if (name.starts_with('.') || !std::regex_match(name, parts, band_file)) continue;
    if (!widest.empty() && parts[1] != scene)
      throw Error("it holds the bands of several scenes; open the folder of one");
    scene = parts[1];
    widest[parts[2]] =
        std::max(widest[parts[2]], {GDALGetRasterXSize(gdal::open(root + file, GDAL_OF_RASTER).get()), root + file});
  }
  if (widest.empty()) return {};
  Bands offered, usual;
  std::map<int, int> bands_of_width;
  for (const auto& [name, file] : widest) {
    offered.push_back({file.second, 1, name});
    ++bands_of_width[file.first];
  }
  std::ranges::stable_sort(offered, {}, [](const gdal::BandSource& band) { return std::stoi(band.name.substr(1)); });
  // A lone panchromatic band is not what users mean by the scene.
  if (bands_of_width.size() > 1 && bands_of_width.rbegin()->second == 1)
    bands_of_width.erase(bands_of_width.rbegin()->first);
  std::ranges::copy_if(offered, std::back_inserter(usual),
                       [&](const auto& band) { return widest[band.name].first == bands_of_width.rbegin()->first; });
  return found_from(path, folder_name(path), offered,
                    {options.bands.empty() ? usual : gdal::choose_bands(offered, options.bands)},
                    options.no_data.value_or(0));
}

std::optional<Found> find_frames(const Path& folder, const OpenOptions& options) {
  std::vector<std::string> files;
  for (const Path& file : std::filesystem::directory_iterator(folder)) {
    const bool picture = has_ending(file, ".png") || has_ending(file, ".tif") || has_ending(file, ".tiff");
    if (picture && !file.filename().string().starts_with('.')) files.push_back(gdal_name(file));
  }
  if (files.empty()) return {};
  static const std::regex number(R"((\d+))"), padding(R"(0*(\d{20}))");
  std::ranges::sort(files, {}, [](const std::string& file) {
    return std::regex_replace(std::regex_replace(Path(file).filename().string(), number, std::string(20, '0') + "$1"),
                              padding, "$1");
  });
  std::vector<Bands> frames;
  for (const std::string& file : files)
    frames.push_back(about_file(file, [&] { return gdal::choose_bands(gdal::bands_in(file, true), options.bands); }));
  const auto place = [](const std::string& file) {
    return gdal::geometry_of(gdal::open(file, GDAL_OF_RASTER).get()).to_world;
  };
  if (std::ranges::any_of(files,
                          [&, first = place(files[0])](const std::string& file) { return place(file) != first; })) {
    throw Error("it holds rasters of different places; open one of them");
  }
  return found_from(folder, folder_name(folder), gdal::bands_in(files[0], true), std::move(frames), options.no_data);
}

}  // namespace tessera::io
