#include "io/formats/raster/band_sources.hpp"

#include <cpl_conv.h>
#include <algorithm>
#include <map>
#include <regex>

#include "core/base/text.hpp"
#include "core/image/spectral.hpp"
#include "io/formats/raster/class_raster.hpp"
#include "io/formats/raster/gdal.hpp"
#include "io/formats/raster/planes.hpp"

namespace tessera::io::gdal {
namespace {

std::string name_of(GDALRasterBandH band) {
  if (const std::string description = GDALGetDescription(band); !description.empty()) return description;
  const GDALColorInterp role = GDALGetRasterColorInterpretation(band);
  return role > GCI_PaletteIndex ? in_lower_case(GDALGetColorInterpretationName(role)) : "";
}

std::string list_of(const BandSources& bands) {
  std::string names;
  for (std::size_t i = 0; i < bands.size(); ++i)
    names += text("{}{}{}", i > 0 ? ", " : "", i + 1, bands[i].name.empty() ? "" : " (" + bands[i].name + ")");
  return names;
}

/// As GDAL's own item gives it, or that of ENVI's headers.
double wavelength_of(GDALRasterBandH band) {
  if (const char* micrometres = GDALGetMetadataItem(band, "CENTRAL_WAVELENGTH_UM", "IMAGERY"))
    return 1000 * CPLAtof(micrometres);
  const char* given = GDALGetMetadataItem(band, "wavelength", nullptr);
  const double value = given ? CPLAtof(given) : 0;
  // No sensor sees light of under 100 nm, so such a number is in micrometres.
  return value < 100 ? 1000 * value : value;
}

/// From FIRST-LAST, where both are numbers or names of bands.
std::optional<std::pair<std::size_t, std::size_t>> range_in(const std::string& wanted, const auto& place_of) {
  const std::size_t dash = wanted.find('-');
  if (dash == std::string::npos) return {};
  const auto first = place_of(wanted.substr(0, dash));
  const auto last = place_of(wanted.substr(dash + 1));
  if (!first || !last) return {};
  if (*first > *last) throw Error(text("the range of bands {} runs backwards", wanted));
  return std::pair(*first, *last);
}

}  // namespace

void add_satellite_wavelengths(BandSources& bands, const std::string& scene) {
  using Wavelengths = std::map<std::string, double>;
  static const Wavelengths sentinel{{"1", 443},   {"2", 492},   {"3", 560},  {"4", 665},  {"5", 704},
                                    {"6", 740},   {"7", 783},   {"8", 833},  {"8A", 865}, {"9", 945},
                                    {"10", 1374}, {"11", 1614}, {"12", 2202}};
  static const Wavelengths landsat_8{{"1", 443},  {"2", 482},  {"3", 561},  {"4", 655},    {"5", 865},
                                     {"6", 1609}, {"7", 2201}, {"9", 1373}, {"10", 10895}, {"11", 12005}};
  static const Wavelengths landsat_7{{"1", 485},  {"2", 560},   {"3", 660}, {"4", 835},
                                     {"5", 1650}, {"6", 11450}, {"7", 2220}};
  static const std::regex only_sentinels(R"(B(0\d|8A|12))");
  static const std::regex band_name(R"(B0?(\d+A?))");
  static const std::regex later_landsat("L[CO]0?[89].*");
  static const std::regex earlier_landsat("L(E0?7|T0?[45]).*");
  const bool is_sentinel =
      std::ranges::any_of(bands, [](const BandSource& band) { return std::regex_match(band.name, only_sentinels); });
  const Wavelengths* known = is_sentinel ? &sentinel : nullptr;
  if (std::regex_match(scene, later_landsat)) known = &landsat_8;
  if (std::regex_match(scene, earlier_landsat)) known = &landsat_7;
  for (BandSource& band : bands) {
    std::smatch parts;
    if (known && band.wavelength == 0 && std::regex_match(band.name, parts, band_name) && known->contains(parts[1]))
      band.wavelength = known->at(parts[1]);
  }
}

BandSources bands_in(const std::string& file, bool expand_palette) {
  const Dataset dataset = open(file, GDAL_OF_RASTER);
  const int count = GDALGetRasterCount(dataset.get());
  BandSources bands;
  for (int number = 1; number <= count; ++number) {
    GDALRasterBandH band = GDALGetRasterBand(dataset.get(), number);
    if (GDALDataTypeIsComplex(GDALGetRasterDataType(band))) {
      bands.push_back({"DERIVED_SUBDATASET:AMPLITUDE:" + file, number, "amplitude"});
    } else if (expand_palette && count == 1 && GDALGetRasterColorTable(band) && classes_of(band).empty()) {
      bands.insert(bands.end(), {{file, number, "red", 1}, {file, number, "green", 2}, {file, number, "blue", 3}});
    } else {
      const bool alpha = count > 1 && GDALGetRasterColorInterpretation(band) == GCI_AlphaBand;
      bands.push_back({file, number, name_of(band), 0, alpha, wavelength_of(band)});
    }
  }
  if (bands.empty()) throw Error("it has no bands of its own; take one of its images out with gdal_translate");
  std::ranges::stable_sort(bands, {}, &BandSource::alpha);
  if (std::ranges::any_of(bands, [](const BandSource& band) { return band.name.starts_with('B'); }))
    add_satellite_wavelengths(bands);
  return bands;
}

void append_bands(BandSources& all, const std::string& file, const std::string& name) {
  BandSources bands = bands_in(file, true);
  if (bands.size() == 1 && bands[0].name.empty()) bands[0].name = name;
  std::ranges::move(bands, std::back_inserter(all));
  std::ranges::stable_sort(all, {}, &BandSource::alpha);
}

void append_bands(BandSources& all, const std::vector<Path>& files) {
  for (const Path& file : files) about_file(file, [&] { append_bands(all, name_for(file), file.stem().string()); });
}

Image described(const BandSources& bands) {
  Image image = Image::deferred(SampleType::uint8, {1, 1, 1}, {}, static_cast<int>(bands.size()));
  for (const BandSource& band : bands) {
    image.metadata().band_names.push_back(band.name);
    image.metadata().wavelengths.push_back(band.wavelength);
  }
  return image;
}

BandSources choose_bands(const BandSources& all, const std::vector<std::string>& wanted) {
  BandSources chosen;
  if (wanted.empty()) std::ranges::remove_copy_if(all, std::back_inserter(chosen), &BandSource::alpha);
  const auto place_of = [&](const std::string& name) -> std::optional<std::size_t> {
    for (std::size_t i = 0; i < all.size() && !name.empty(); ++i) {
      if (in_lower_case(all[i].name) == in_lower_case(name) || text("{}", i + 1) == name) return i;
      if (satellite_band(name) && satellite_band(name) == satellite_band(all[i].name)) return i;
    }
    return band_for(described(all), in_lower_case(name));
  };
  for (const std::string& name : wanted) {
    const auto single = place_of(name);
    const auto range = single ? std::pair(*single, *single) : range_in(name, place_of);
    if (!range) throw Error(text("there is no band {}; the bands are {}", name, list_of(all)));
    for (std::size_t i = range->first; i <= range->second; ++i) chosen.push_back(all[i]);
  }
  return chosen.empty() ? all : chosen;
}

}  // namespace tessera::io::gdal
