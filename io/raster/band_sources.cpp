#include "io/raster/band_sources.hpp"

#include <algorithm>
#include <cctype>

#include "core/base/text.hpp"
#include "io/raster/gdal.hpp"

namespace tessera::io::gdal {
namespace {

std::string lower(std::string words) {
  std::ranges::transform(words, words.begin(), [](unsigned char letter) { return std::tolower(letter); });
  return words;
}

std::string name_of(GDALRasterBandH band) {
  if (const std::string description = GDALGetDescription(band); !description.empty()) return description;
  const GDALColorInterp role = GDALGetRasterColorInterpretation(band);
  return role > GCI_PaletteIndex ? lower(GDALGetColorInterpretationName(role)) : "";
}

std::string list_of(const BandSources& bands) {
  std::string names;
  for (std::size_t i = 0; i < bands.size(); ++i)
    names += text("{}{}{}", i > 0 ? ", " : "", i + 1, bands[i].name.empty() ? "" : " (" + bands[i].name + ")");
  return names;
}

}  // namespace

BandSources bands_in(const std::string& file, bool expand_palette) {
  const Dataset dataset = open(file, GDAL_OF_RASTER);
  const int count = GDALGetRasterCount(dataset.get());
  BandSources bands;
  for (int number = 1; number <= count; ++number) {
    GDALRasterBandH band = GDALGetRasterBand(dataset.get(), number);
    if (GDALDataTypeIsComplex(GDALGetRasterDataType(band))) {
      bands.push_back({"DERIVED_SUBDATASET:AMPLITUDE:" + file, number, "amplitude"});
    } else if (expand_palette && count == 1 && GDALGetRasterColorTable(band)) {
      bands.insert(bands.end(), {{file, number, "red", 1}, {file, number, "green", 2}, {file, number, "blue", 3}});
    } else {
      const bool alpha = count > 1 && GDALGetRasterColorInterpretation(band) == GCI_AlphaBand;
      bands.push_back({file, number, name_of(band), 0, alpha});
    }
  }
  if (bands.empty()) throw Error("it has no bands of its own; take one of its images out with gdal_translate");
  std::ranges::stable_sort(bands, {}, &BandSource::alpha);
  return bands;
}

BandSources choose_bands(const BandSources& all, const std::vector<std::string>& wanted) {
  BandSources chosen;
  if (wanted.empty()) std::ranges::remove_copy_if(all, std::back_inserter(chosen), &BandSource::alpha);
  for (const std::string& name : wanted) {
    const auto found = std::ranges::find_if(all, [&](const BandSource& band) {
      return lower(band.name) == lower(name) || text("{}", &band - all.data() + 1) == name;
    });
    if (found == all.end()) throw Error(text("there is no band {}; the bands are {}", name, list_of(all)));
    chosen.push_back(*found);
  }
  return chosen.empty() ? all : chosen;
}

}  // namespace tessera::io::gdal
