#include "core/methods/composite/seasons.hpp"

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/cpu/parallel.hpp"
#include "core/image/frames.hpp"
#include "core/image/spectral.hpp"
#include "core/image/stack.hpp"
#include "core/methods/composite/calendar.hpp"

namespace tessera::composite {
namespace {

/// Fixed, so that a model finds the same bands in another series.
constexpr int months_in_season = 2;

/// The seasons' bands, and after them all each one's NDVI.
Image with_ndvi(const Image& seasons, const Plan& plan, int red, int nir) {
  const int count = static_cast<int>(plan.seasons.size());
  const int own = seasons.channels();
  Image all(SampleType::float32, seasons.size(), seasons.geometry(), own + count);
  const auto from = seasons.samples<float>();
  const auto to = all.writable<float>();
  parallel_each(seasons.size().count(), 4096, [&](std::int64_t i) {
    const auto pixel = from.subspan(i * own, own);
    auto index = std::ranges::copy(pixel, to.begin() + i * (own + count)).out;
    for (int first = 0; first < own; first += own / count) {
      const float sum = pixel[first + nir] + pixel[first + red];
      *index++ = sum == 0 ? 0 : std::clamp((pixel[first + nir] - pixel[first + red]) / sum, -1.0F, 1.0F);
    }
  });
  if (seasons.validity()) all.set_validity(*seasons.validity());
  Metadata& about = all.metadata() = seasons.metadata();
  for (const Season& season : plan.seasons) about.band_names.push_back("ndvi_" + season.name);
  if (!about.scalings.empty()) about.scalings.resize(own + count, {.whole = false});
  return all;
}

Image without_quality_bands(const Image& series) {
  const std::vector<std::string> keys = band_keys(series);
  std::vector<int> kept;
  for (int band = 0; band < series.channels(); ++band) {
    if (!is_quality_band(keys[band])) kept.push_back(band);
  }
  if (kept.empty() || kept.size() == keys.size()) return series;
  return for_each_frame(series, [&](const Image& frame) { return with_channels(frame, kept); });
}

Image seasons_of(const Image& given, Compositor compositor, Context& context) {
  const Image series = without_quality_bands(given);
  const Calendar calendar = calendar_of(series, {.months = months_in_season});
  const Plan plan{Statistic::median, calendar.seasons, true, calendar.cycle};
  Composite composite = compositor(series, plan, context);
  name_bands(composite, series, plan);
  composite.values.metadata().window_in = series.metadata().window_in;
  const auto red = band_for(series, "red");
  const auto nir = band_for(series, "nir");
  if (!red || !nir || std::ranges::count(band_keys(series), "ndvi", in_lower_case) > 0) return composite.values;
  context.fetch(composite.values);
  return with_ndvi(composite.values, plan, *red, *nir);
}

}  // namespace

void name_bands(Composite& composite, const Image& series, const Plan& plan) {
  const Metadata& given = series.metadata();
  Metadata& about = composite.values.metadata();
  about.raster = composite.count.metadata().raster = given.raster;
  about.unit = given.unit;
  about.modality = given.modality;
  const std::vector<std::string> keys = band_keys(series);
  for (const Season& season : plan.seasons) {
    composite.count.metadata().band_names.push_back(season.name.empty() ? "clear" : "clear_" + season.name);
    for (const std::string& key : keys)
      about.band_names.push_back(
          text("{}{}_{}", std::isdigit(static_cast<unsigned char>(key[0])) ? "b" : "", key, season.name));
    // A scale of segmentation counts in stored numbers, whose median need not be whole.
    for (const Scaling& scaling : given.scalings)
      about.scalings.push_back({scaling.scale, scaling.offset, false, scaling.of_product});
  }
  if (!plan.seasons[0].name.empty()) return;
  about.band_names = given.band_names;
  about.wavelengths = given.wavelengths;
}

Task by_seasons(Task task, Compositor on_gpu) {
  task.seasons = [on_gpu](const Image& series, Device device, Context& context) {
    return seasons_of(series, device == Device::gpu ? on_gpu : composite_on_cpu, context);
  };
  return task;
}

}  // namespace tessera::composite
