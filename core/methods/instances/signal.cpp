#include "core/methods/instances/signal.hpp"

#include <numbers>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/compute/convolution.hpp"
#include "core/compute/host_loops.hpp"
#include "core/compute/quantiles.hpp"
#include "core/image/device_image.hpp"
#include "core/image/spectral.hpp"
#include "core/image/summary.hpp"
#include "core/labels/label_sums.hpp"

namespace tessera::instances {
namespace {

using Plane = compute::Volume<compute::HostLoops, float>;

/// An object of about this many deviations across gives the most energy between that blur and the next. It errs low,
/// since a size that is too large joins more objects than one that is too small splits.
constexpr double diameter_in_deviations = 2.6;

template <class Value>
Image values_by(const Image& image, const Value& value) {
  compute::HostLoops loops;
  const auto at = [&, size = image.size()](Voxel pixel) { return SampleView::finite(value(size.offset(pixel))); };
  return compute::to_image(loops, compute::generate<float>(loops, image.size(), at), image.geometry());
}

std::optional<Signal> vegetation_in(const Image& image) {
  const SampleView view = image.view();
  const auto red = band_for(image, "red");
  if (const auto nir = band_for(image, "nir"); red && nir) {
    const auto ndvi = [&](std::int64_t i) {
      return (view.at(i, *nir) - view.at(i, *red)) / (view.at(i, *nir) + view.at(i, *red));
    };
    return Signal{values_by(image, ndvi), Scene::ndvi};
  }
  if (image.channels() < 3) return {};
  const std::array bands{red.value_or(0), band_for(image, "green").value_or(1), band_for(image, "blue").value_or(2)};
  const Image excess = values_by(
      image, [&](std::int64_t i) { return 2 * view.at(i, bands[1]) - view.at(i, bands[0]) - view.at(i, bands[2]); });
  const bool has_green = percentiles(excess, 0, 0.98).high > 0.08 * percentiles(image, 0, 0.5, bands[1]).high;
  return has_green ? std::optional(Signal{excess, Scene::greenness}) : std::nullopt;
}

void tell_scene(Signal& signal, const Image& image, std::vector<float> values) {
  const Summary all = summarise(signal.values);
  const auto is_extreme = [&](float value) { return value == all.min || value == all.max; };
  const float low = compute::quantile(values, 0.01);
  const float high = compute::quantile(values, 0.999);
  const std::string name = in_lower_case(band_keys(image)[0]);
  const bool has_heights = !is_integer(image.type()) || name.starts_with("height") || name.starts_with("chm");
  const bool is_fine_map = image.geometry().ground && voxel_sides(image).lengths.x <= 2.5;
  if (std::ranges::all_of(values, is_extreme)) {
    signal.scene = Scene::mask;
  } else if (is_fine_map && has_heights && low > -3 && low < 15 && high > 2.5 && high < 120) {
    signal.scene = Scene::canopy_heights;
  } else if (is_fine_map && has_heights && low >= 15 && high - low < low) {
    signal.doubt = "its values look like elevations; for trees, subtract the terrain first";
  }
}

double mean_square_between(const Plane& a, const Plane& b) {
  double sum = 0;
  for (std::int64_t i = 0; i < a.size.count(); ++i) sum += (a.data[i] - b.data[i]) * (a.data[i] - b.data[i]);
  return sum / static_cast<double>(a.size.count());
}

/// Between blurs of 1 and √2 pixels, √2 and 2, and so on.
std::vector<double> energies_of(const Image& values, const std::stop_token& stop) {
  compute::HostLoops loops(stop);
  const auto blurred = [&](const auto& value, Extent size, double sigma) {
    return compute::blurred(loops, compute::generate<float>(loops, size, value), {sigma, sigma, 0});
  };
  const auto samples = values.samples<float>();
  Plane octave = blurred([&](Voxel at) { return samples[values.size().offset(at)]; }, values.size(), 1);
  std::vector<double> energies;
  while (std::min(octave.size.x, octave.size.y) >= 12) {
    const auto own = [&](Voxel at) { return octave[at]; };
    const Plane middle = blurred(own, octave.size, 1);
    const Plane last = blurred(own, octave.size, std::numbers::sqrt3);
    energies.insert(energies.end(), {mean_square_between(octave, middle), mean_square_between(middle, last)});
    octave = compute::generate<float>(loops, {ceil_div(last.size.x, 2), ceil_div(last.size.y, 2), 1},
                                      [&](Voxel at) { return last[{2 * at.x, 2 * at.y, 0}]; });
  }
  return energies;
}

}  // namespace

Signal signal_of(const Image& image, bool dark) {
  if (const auto vegetation = dark ? std::nullopt : vegetation_in(image)) return *vegetation;
  const SampleView view = image.view();
  Signal signal{values_by(image, [&](std::int64_t i) {
    float sum = 0;
    for (int band = 0; band < view.channels; ++band) sum += view.at(i, band);
    return (dark ? -sum : sum) / static_cast<float>(view.channels);
  })};
  const Summary all = summarise(signal.values);
  if (all.valid_voxels == 0) throw Error("there are no pixels with data");
  std::vector<float> values = scattered_values(signal.values, 200'000);
  values.push_back(static_cast<float>(all.min));
  tell_scene(signal, image, std::move(values));
  if (image.channels() > 1 && signal.scene != Scene::mask) return {signal.values};
  return signal;
}

std::optional<double> usual_diameter(const Image& values, Interval range, const std::stop_token& stop) {
  const std::vector<double> energies = energies_of(values, stop);
  std::vector<std::pair<double, double>> peaks;
  double most = 0;
  for (std::size_t i = 1; i + 1 < energies.size(); ++i) {
    if (!(energies[i] > energies[i - 1] && energies[i] >= energies[i + 1] && energies[i + 1] > 0)) continue;
    const double rise = std::log(energies[i] / energies[i - 1]);
    const double fall = std::log(energies[i] / energies[i + 1]);
    const double place = static_cast<double>(i) + (rise - fall) / (rise + fall) / 2;
    const double diameter = diameter_in_deviations * std::exp2(place / 2);
    if (!(diameter >= range.low && diameter <= range.high)) continue;
    peaks.emplace_back(diameter, energies[i]);
    most = std::max(most, energies[i]);
  }
  // Stands and clusters stand out too, at coarser scales.
  const auto finest = std::ranges::find_if(peaks, [&](const auto& peak) { return peak.second >= most / 2; });
  return finest == peaks.end() ? std::nullopt : std::optional(finest->first);
}

}  // namespace tessera::instances
