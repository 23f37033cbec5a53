#include "io/formats/raster/product.hpp"

#include <cpl_vsi.h>
#include <algorithm>
#include <regex>

#include "core/base/text.hpp"
#include "core/image/dates.hpp"
#include "core/image/spectral.hpp"
#include "io/formats/raster/gdal.hpp"
#include "io/formats/raster/product_scaling.hpp"
#include "io/formats/raster/raster.hpp"

namespace tessera::io {
namespace {

struct WidestFile {
  int width = 0;
  std::string file;

  auto operator<=>(const WidestFile&) const = default;
};

using WidestFiles = std::map<std::string, WidestFile>;

WidestFiles widest_of(const gdal::SceneFiles& scene, bool of_quality) {
  WidestFiles widest;
  for (const auto& [band, file] : scene) {
    if (is_quality_band(band) != of_quality) continue;
    widest[band] = std::max(widest[band], {GDALGetRasterXSize(gdal::open(file, GDAL_OF_RASTER).get()), file});
  }
  return widest;
}

/// The finest, but a lone panchromatic band is not what users mean by the scene.
int usual_width(const WidestFiles& files) {
  std::map<int, int, std::greater<>> bands_of_width;
  for (const auto& entry : files) ++bands_of_width[entry.second.width];
  const bool lone = bands_of_width.size() > 1 && bands_of_width.begin()->second == 1;
  return std::next(bands_of_width.begin(), lone ? 1 : 0)->first;
}

bool is_landsat_description(const Path& path) { return has_any_extension(path, {"_mtl.txt", "_mtl.xml", "_mtl.json"}); }

/// The innermost folder of a file that has a date in its name, or nothing.
std::string dated_folder(const Path& file) {
  for (Path folder = file.parent_path(); folder.has_filename(); folder = folder.parent_path()) {
    if (date_in(folder.filename())) return folder.string() + "/";
  }
  return {};
}

}  // namespace

std::vector<std::string> gdal::files_below(const Path& path) {
  start();
  const std::string root = (is_directory(path)            ? ""
                            : has_extension(path, ".zip") ? "/vsizip/"
                                                          : "/vsitar/") +
                           name_for(path) + "/";
  std::vector<std::string> files = strings_of(VSIReadDirRecursive(root.c_str()));
  for (std::string& file : files) file.insert(0, root);
  return files;
}

std::map<std::string, gdal::SceneFiles> gdal::scenes_among(const std::vector<std::string>& files) {
  // Sentinel-2's masks of each band start with MSK, and Landsat 7's have GM. Its level 2 puts SR or ST between the
  // scene and the band.
  static const std::regex band_file(
      R"(((?!MSK_|.*_GM_).*?_|)(?:S[RT]_)?(B\d\d?(?:_VCID_\d)?|B8A|SCL|QA_PIXEL|BQA|[CF]MASK|CLOUDS?)(_\d+m)?\.(jp2|tiff?))",
      std::regex::icase);
  std::map<std::string, SceneFiles> scenes;
  for (const std::string& file : files) {
    std::smatch parts;
    const std::string name = Path(file).filename();
    if (name.starts_with('.') || !std::regex_match(name, parts, band_file)) continue;
    scenes[(date_in(parts[1]) ? "" : dated_folder(file)) + parts.str(1)].emplace(parts[2], file);
  }
  std::erase_if(scenes, [](const auto& scene) {
    return std::ranges::all_of(scene.second, [](const auto& band) { return is_quality_band(band.first); });
  });
  return scenes;
}

gdal::ProductBands gdal::product_bands(const SceneFiles& scene, const OpenOptions& options) {
  const WidestFiles files = widest_of(scene, false);
  BandSources offered;
  BandSources usual;
  for (const auto& [band, file] : files) offered.push_back({file.file, 1, band});
  std::ranges::stable_sort(offered, {}, [](const BandSource& band) { return std::stoi(band.name.substr(1)); });
  add_satellite_wavelengths(offered, Path(offered[0].file).filename());
  std::string left_out;
  for (const int width = usual_width(files); const BandSource& band : offered) {
    if (files.at(band.name).width == width) {
      usual.push_back(band);
    } else {
      left_out += (left_out.empty() ? "" : ", ") + band.name;
    }
  }
  append_bands(offered, options.stack);
  append_bands(usual, options.stack);
  for (const auto& [band, file] : widest_of(scene, true)) offered.push_back({file.file, 1, band});
  Planes planes{{plane_from(offered, options, usual)}};
  if (options.bands.empty() && !left_out.empty())
    planes.warnings.push_back(
        text("Bands of another resolution are left out: {}. Choose bands to have them.", left_out));
  const bool is_described = product_scaling(offered[0].file).has_value();
  if (!is_described)
    planes.warnings.emplace_back(
        "No description of the product (MTD_MSI*.xml or *_MTL.txt) is with its bands, so they have their stored "
        "numbers. If those have an offset, as Sentinel-2's have since 2022, indices such as NDVI come out too low.");
  // A described band knows by itself that 0 is no data, which it need not be in a file that is stacked on it.
  const bool has_zeros = (is_described && !options.stack.empty()) ||
                         std::ranges::any_of(planes.planes[0].bands, is_quality_band, &BandSource::name);
  return {offered, planes, has_zeros ? options.no_data : options.no_data.value_or(0)};
}

bool is_archive_name(const Path& path) { return has_any_extension(path, {".zip", ".tar", ".tar.gz", ".tgz"}); }

std::optional<ImageEntry> find_product(const Path& path, const OpenOptions& options) {
  std::string scene;
  if (is_landsat_description(path)) {
    scene = path.stem().string();
    scene.resize(scene.size() - std::string_view("_MTL").size());
  } else if (!is_directory(path) && !is_archive_name(path)) {
    return {};
  }
  std::vector<std::string> files = gdal::files_below(scene.empty() ? path : Path(gdal::name_for(path)).parent_path());
  std::erase_if(files, [&](const Path& file) { return !file.filename().string().starts_with(scene); });
  const std::map<std::string, gdal::SceneFiles> scenes = gdal::scenes_among(files);
  if (scenes.size() > 1) throw Error("it holds the bands of several scenes; open the folder of one");
  if (scenes.empty() && !scene.empty()) throw Error("the band files that it describes are not beside it");
  if (scenes.empty()) return {};
  const gdal::ProductBands bands = gdal::product_bands(scenes.begin()->second, options);
  return gdal::found_from(path, scene.empty() ? std::filesystem::canonical(path).stem().string() : scene, bands.offered,
                          bands.planes, bands.no_data);
}

}  // namespace tessera::io
