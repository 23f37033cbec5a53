#include "core/document/display.hpp"

#include <algorithm>

#include "core/cpu/parallel.hpp"
#include "core/image/spectral.hpp"
#include "core/image/summary.hpp"
#include "core/image/uptake.hpp"

namespace tessera {
namespace {

bool is_scene(const Image& image) { return image.geometry().space == Space::map; }

/// True colours if the bands' names or wavelengths tell, or else the usual false ones, or else the first three.
std::array<int, 3> natural_bands(const Image& image) {
  for (const auto& roles :
       {std::array{"red", "green", "blue"}, std::array{"nir", "red", "green"}, std::array{"swir1", "nir", "red"}}) {
    std::array<int, 3> found{};
    for (int i = 0; i < 3; ++i) found[i] = band_for(image, roles[i]).value_or(-1);
    if (std::ranges::min(found) >= 0) return found;
  }
  const std::vector<std::string>& names = image.metadata().band_names;
  for (const auto& wanted : {std::array{"B04", "B03", "B02"}, std::array{"B4", "B3", "B2"}}) {
    std::array<int, 3> found{};
    for (int i = 0; i < 3; ++i) found[i] = static_cast<int>(std::ranges::find(names, wanted[i]) - names.begin());
    if (std::ranges::max(found) < std::ssize(names)) return found;
  }
  return {0, 1, std::min(2, image.channels() - 1)};
}

}  // namespace

Interval default_window(const Image& image) {
  if (image.metadata().unit == suv_unit) return {0, 6};
  if (image.metadata().window) return *image.metadata().window;
  if (image.metadata().colour && image.type() == SampleType::uint8) return {0, 255};
  const Interval most = is_scene(image) ? percentiles(image, 0.02, 0.98) : percentiles(image, 0.001, 0.999);
  if (most.high > most.low) return most;
  const Summary all = summarise(image);
  return all.max > all.min ? Interval{all.min, all.max} : Interval{all.min - 1, all.min + 1};
}

BandMix stretched(const Image& image, std::array<int, 3> bands) {
  BandMix mix{bands, {}};
  parallel_each(3, 1, [&](std::int64_t i) {
    Interval range = percentiles(image, 0.02, 0.98, bands[i]);
    if (range.high == range.low) range = percentiles(image, 0, 1, bands[i]);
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

}  // namespace tessera
