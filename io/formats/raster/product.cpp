// Satellite products, which come as a file for each band.
#include <cpl_vsi.h>
#include <algorithm>
#include <map>
#include <regex>

#include "core/base/text.hpp"
#include "io/formats/raster/gdal.hpp"
#include "io/formats/raster/planes.hpp"
#include "io/formats/raster/product_scaling.hpp"
#include "io/formats/raster/raster.hpp"

namespace tessera::io {
namespace {

struct BandFile {
  int width = 0;
  std::string file;

  auto operator<=>(const BandFile&) const = default;
};

/// The widest file of each band below `root`, among those whose names start with `scene`.
std::map<std::string, BandFile> band_files(const std::string& root, const std::string& scene) {
  // Sentinel-2's masks of each band start with MSK, and Landsat 7's have GM. Its level 2 puts SR or ST between the
  // scene and the band.
  static const std::regex band_file(
      R"(((?!MSK_|.*_GM_).*?_|)(?:S[RT]_)?(B\d\d?(?:_VCID_\d)?|B8A)(_\d+m)?\.(jp2|tiff?))", std::regex::icase);
  std::map<std::string, BandFile> widest;
  std::string first_scene;
  for (const std::string& file : gdal::strings_of(VSIReadDirRecursive(root.c_str()))) {
    std::smatch parts;
    const std::string name = Path(file).filename();
    if (name.starts_with('.') || !name.starts_with(scene) || !std::regex_match(name, parts, band_file)) continue;
    if (!widest.empty() && parts[1] != first_scene)
      throw Error("it holds the bands of several scenes; open the folder of one");
    first_scene = parts[1];
    const BandFile found{GDALGetRasterXSize(gdal::open(root + file, GDAL_OF_RASTER).get()), root + file};
    widest[parts[2]] = std::max(widest[parts[2]], found);
  }
  return widest;
}

/// The finest, but a lone panchromatic band is not what users mean by the scene.
int usual_width(const std::map<std::string, BandFile>& files) {
  std::map<int, int, std::greater<>> bands_of_width;
  for (const auto& entry : files) ++bands_of_width[entry.second.width];
  const bool lone = bands_of_width.size() > 1 && bands_of_width.begin()->second == 1;
  return std::next(bands_of_width.begin(), lone ? 1 : 0)->first;
}

bool is_landsat_description(const Path& path) { return has_any_extension(path, {"_mtl.txt", "_mtl.xml", "_mtl.json"}); }

}  // namespace

bool is_archive_name(const Path& path) { return has_any_extension(path, {".zip", ".tar", ".tar.gz", ".tgz"}); }

std::optional<ImageEntry> find_product(const Path& path, const OpenOptions& options) {
  std::string root = gdal::name_for(path);
  std::string scene;
  std::string name = std::filesystem::canonical(path).stem().string();
  if (is_landsat_description(path)) {
    root = Path(root).parent_path();
    scene = path.stem().string();
    scene.resize(scene.size() - std::string_view("_MTL").size());
    name = scene;
  } else if (!is_directory(path)) {
    if (!is_archive_name(path)) return {};
    root.insert(0, has_extension(path, ".zip") ? "/vsizip/" : "/vsitar/");
  }
  gdal::start();
  const std::map<std::string, BandFile> files = band_files(root + "/", scene);
  if (files.empty() && !scene.empty()) throw Error("the band files that it describes are not beside it");
  if (files.empty()) return {};
  gdal::BandSources offered;
  gdal::BandSources usual;
  for (const auto& [band, file] : files) offered.push_back({file.file, 1, band});
  std::ranges::stable_sort(offered, {}, [](const gdal::BandSource& band) { return std::stoi(band.name.substr(1)); });
  gdal::add_satellite_wavelengths(offered, Path(offered[0].file).filename());
  std::string left_out;
  for (const int width = usual_width(files); const gdal::BandSource& band : offered) {
    if (files.at(band.name).width == width) {
      usual.push_back(band);
    } else {
      left_out += (left_out.empty() ? "" : ", ") + band.name;
    }
  }
  gdal::append_bands(offered, options.stack);
  gdal::append_bands(usual, options.stack);
  gdal::Planes planes{{options.bands.empty() ? usual : gdal::choose_bands(offered, options.bands)}};
  if (options.bands.empty() && !left_out.empty())
    planes.warnings.push_back(
        text("Bands of another resolution are left out: {}. Choose bands to have them.", left_out));
  const bool is_described = gdal::product_scaling(offered[0].file).has_value();
  if (!is_described)
    planes.warnings.emplace_back(
        "No description of the product (MTD_MSI*.xml or *_MTL.txt) is with its bands, so they have their stored "
        "numbers. If those have an offset, as Sentinel-2's have since 2022, indices such as NDVI come out too low.");
  // A described band knows by itself that 0 is no data, which it need not be in a file that is stacked on it.
  const auto no_data = is_described && !options.stack.empty() ? options.no_data : options.no_data.value_or(0);
  return gdal::found_from(path, name, offered, std::move(planes), no_data);
}

}  // namespace tessera::io
