#include "core/document/display.hpp"

#include <algorithm>
#include <regex>

#include "core/base/text.hpp"
#include "core/compute/quantiles.hpp"
#include "core/cpu/parallel.hpp"
#include "core/image/dates.hpp"
#include "core/image/modality.hpp"
#include "core/image/spectral.hpp"
#include "core/image/summary.hpp"
#include "core/image/uptake.hpp"

namespace tessera {
namespace {

/// A series' first date may be all cloud.
Image typical(const Image& image) { return is_dated_series(image) ? image.frame(clearest_frame(image)) : image; }

bool is_scene(const Image& image) { return image.geometry().space == Space::map; }

/// Whether one of these stands in a name as a word of its own.
bool names_any(const std::string& name, const char* words) {
  return std::regex_search(name, std::regex(text("(^|[^a-z])({})($|[^a-z])", words), std::regex::icase));
}

/// Of the values that are not 0.
struct SignedSpread {
  float low, middle, high;  ///< Without a hundredth at either end.
  float farthest;           ///< From 0, without a ten-thousandth.
};

std::optional<SignedSpread> spread_of_nonzero(const Image& image) {
  std::vector<float> values = scattered_values(image, 200'000, 0);
  std::erase(values, 0.0F);
  if (values.empty()) return {};
  const auto at = [&](double fraction) { return compute::quantile(values, fraction); };
  return SignedSpread{at(0.01), at(0.5), at(0.99), std::max(-at(1e-4), at(1 - 1e-4))};
}

}  // namespace

Interval default_window(const Image& image) {
  if (image.metadata().unit == suv_unit) return {0, 6};
  if (image.metadata().window) return *image.metadata().window;
  if (image.metadata().colour && image.type() == SampleType::uint8) return {0, 255};
  const bool is_ct =
      image.geometry().space == Space::patient && image.channels() == 1 && likely_modality(image) == "CT";
  return is_ct ? soft_tissue_window : full_window(image);
}

Interval full_window(const Image& image) {
  const Interval most = is_scene(image) ? percentiles(typical(image), 0.02, 0.98) : percentiles(image, 0.001, 0.999);
  if (most.high > most.low) return most;
  const Summary all = summarise(image);
  return all.max > all.min ? Interval{all.min, all.max} : Interval{all.min - 1, all.min + 1};
}

BandMix stretched(const Image& image, std::array<int, 3> bands) {
  BandMix mix{bands, {}};
  parallel_each(3, 1, [&](std::int64_t i) {
    Interval range = percentiles(typical(image), 0.02, 0.98, bands[i]);
    if (range.high == range.low) range = percentiles(typical(image), 0, 1, bands[i]);
    if (range.high == range.low) range = {range.low - 1, range.low + 1};
    mix.stretch[i] = range;
  });
  return mix;
}

void fit_display(Display& display, const Image& image) {
  const bool mixed = is_scene(image) || (image.metadata().raster && !image.metadata().colour);
  if (mixed && image.channels() > 1)
    display.mix = stretched(image, display.mix ? display.mix->bands : natural_bands(image));
  display.window = display.mix ? Interval{0, 100} : default_window(image);
}

void fit_colours(Display& display, const Image& image, const std::string& name, bool computed) {
  const Metadata& about = image.metadata();
  if (image.channels() > 1 || about.window || !about.modality.empty()) return;
  const auto spread = spread_of_nonzero(typical(image));
  if (!spread) return;
  const auto [low, middle, high, farthest] = *spread;
  const double reach = std::max(-low, high);
  const std::string words = about.band_names.empty() || about.band_names[0].empty() ? name : about.band_names[0];
  const bool is_change =
      names_any(words, "diff|difference|change|delta") || (computed && words.find('-') != std::string::npos);
  const bool is_index = !is_integer(image.type()) && reach <= 1.5;
  const bool is_written_ndvi = std::regex_match(
      words, std::regex(R"(\( *nir *- *red *\) */ *\( *(nir *\+ *red|red *\+ *nir) *\))", std::regex::icase));
  if (is_index && (is_written_ndvi || (!is_change && names_any(words, "ndvi|evi|savi|gli|ndre|nbr")))) {
    // The same for every date, so that they can be compared.
    display.window = {-0.2, names_any(words, "gli") ? 0.4 : 0.9};
    display.colour_map = ColourMap::vegetation;
    return;
  }
  const bool is_wetness = is_index && names_any(words, "ndwi|mndwi|ndmi");
  const bool has_both_signs = low < 0 && high > 0 && likely_modality(image) != "CT";
  const bool is_balanced = std::min(-low, high) > 0.4 * reach && std::abs(middle) < 0.15 * reach;
  // A diffusion coefficient is negative only where it is noise.
  const bool is_new_quantity = computed && in_lower_case(words) != "adc";
  if (!is_wetness && !(has_both_signs && (is_new_quantity || is_change || is_balanced))) return;
  // What changes in a scan is a tiny part of it, and would be lost among noise that filled the window.
  const double widest = image.size().z > 1 ? std::max<double>(farthest, 1.5 * reach) : reach;
  display.window = {-widest, widest};
  display.colour_map = ColourMap::diverging;
  display.inverted = is_wetness;
}

}  // namespace tessera
