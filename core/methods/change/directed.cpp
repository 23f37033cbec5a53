#include "core/methods/change/directed.hpp"

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/compute/otsu.hpp"
#include "core/compute/quantiles.hpp"
#include "core/cpu/parallel.hpp"
#include "core/image/summary.hpp"
#include "core/labels/class_map.hpp"
#include "core/methods/calculate/names.hpp"
#include "core/methods/change/findings.hpp"

namespace tessera::change {
namespace {

constexpr Label fell = 1, rose = 2;
constexpr std::int64_t values_drawn = 200'000;

Image index_of(const NamedData& date, const std::string& words, calculate::Engines engines,
               std::vector<std::string>& warnings, Context& context) {
  const calculate::Calculated index = calculate::calculated(words, {date}, engines, warnings, context);
  if (index.figures.count == 0) throw Error(text("the index has no value anywhere in {}", date.name));
  context.fetch(index.result);
  return index.result;
}

/// Floats on the grid of `like`, from each pixel's offset.
template <class Value>
Image floats_on(const Image& like, const Value& value) {
  Image image(SampleType::float32, like.size(), like.geometry());
  const auto values = image.writable<float>();
  parallel_each(std::ssize(values), 1 << 16, [&](std::int64_t i) { values[i] = value(i); });
  return image;
}

/// Otsu's threshold parts anything in two, so it is kept above what noise and a slight drift of the index reach.
double usual_threshold(const Image& both, const Image& raw, const Image& difference) {
  std::vector<float> sizes = scattered_values(difference, values_drawn);
  for (float& size : sizes) size = std::abs(size);
  // A ratio can be of any size where its denominator is near 0.
  const float most = compute::quantile(sizes, 0.999);
  for (float& size : sizes) size = std::min(size, most);

  const auto values = raw.samples<float>();
  std::vector<float> steps{0};
  for (std::int64_t i = 1; i < std::ssize(values); i += 1 + std::ssize(values) / values_drawn) {
    if (has_value(values[i] - values[i - 1])) steps.push_back(std::abs(values[i] - values[i - 1]));
  }
  // The median step between neighbours is about one deviation of white noise, and the blur leaves 0.28 of that.
  const double noise = 1.5 * compute::quantile(steps, 0.5);
  const Interval range = percentiles(both, 0.01, 0.99);
  return std::max<double>({compute::otsu_threshold(sizes), noise, 0.1 * (range.high - range.low)});
}

/// Of the pixels that stayed the same.
struct Steady {
  double correlation = NAN, drift = 0;
};

Steady steady_ground(const Image& both, const Image& difference, double threshold) {
  const SampleView dates = both.view();
  const auto differences = difference.samples<float>();
  std::array<double, 6> sums{};
  auto& [count, a, b, aa, bb, ab] = sums;
  for (std::int64_t i = 0; i < std::ssize(differences); i += 1 + std::ssize(differences) / values_drawn) {
    if (!(std::abs(differences[i]) <= threshold)) continue;
    const double first = dates.at(i, 0);
    const double second = dates.at(i, 1);
    sums = {count + 1, a + first, b + second, aa + first * first, bb + second * second, ab + first * second};
  }
  return {(count * ab - a * b) / std::sqrt((count * aa - a * a) * (count * bb - b * b)), (b - a) / count};
}

/// Whether more pixels lie at the threshold than at no change, so that it cuts through the bulk of the ground.
bool cuts_through_bulk(const Image& difference, double threshold) {
  const std::vector<float> values = scattered_values(difference, values_drawn);
  const auto around = [&](double middle) {
    return std::ranges::count_if(values, [&](float value) { return std::abs(value - middle) < threshold / 8; });
  };
  return std::max(around(threshold), around(-threshold)) > around(0);
}

std::string doubt_about(const Image& difference, Steady steady, double threshold) {
  if (cuts_through_bulk(difference, threshold))
    return "the index has shifted over most of the ground, so season or light may be what is mapped; look at the "
           "difference, and set a threshold";
  if (std::abs(steady.drift) <= threshold / 2) return {};
  return text(
      "the index {} by {:.2g} even where it is called unchanged, so season or light may be what is mapped; "
      "look at the difference, and set a threshold",
      steady.drift < 0 ? "fell" : "rose", std::abs(steady.drift));
}

/// 0 where there is no data.
Image classes_by(const Image& difference, const auto& class_for) {
  const auto values = difference.samples<float>();
  return make_labels(difference, 2, [&](std::int64_t first, std::span<Label> piece) {
    for (Label& label : piece) {
      const float value = values[first++];
      label = has_value(value) ? class_for(value) : 0;
    }
  });
}

}  // namespace

TaskResult directed_change(const Request& request, Engines engines, Context& context) {
  const Image& before = request.inputs[0].image();
  const Arguments& arguments = request.arguments;
  const auto& words = arguments.get<std::string>("index");
  std::vector<std::string> warnings;
  const Image first = index_of(request.inputs[0], words, engines.calculator(), warnings, context);
  const Image second = index_of(request.inputs[1], words, engines.calculator(), warnings, context);
  const Shift shift = shift_between(before, request.inputs[1].image(),
                                    arguments.get<bool>("aligned") ? nullptr : engines.registrar, context);
  const Image both = paired(first, second, shift);
  const Image raw = floats_on(both, [dates = both.view()](std::int64_t i) { return dates.at(i, 1) - dates.at(i, 0); });
  Image difference = engines.filterer(raw, {.gaussian = {1, 1, 0}}, context).result;
  context.fetch(difference);
  const double threshold =
      arguments.has("threshold") ? arguments.get<double>("threshold") : usual_threshold(both, raw, difference);

  const Image map =
      classes_by(difference, [=](float value) { return std::abs(value) > threshold ? changed : unchanged; });
  const Image direction = classes_by(difference, [=](float value) {
    return value > threshold ? rose : value < -threshold ? fell : 0;
  });
  std::map<Label, double> areas = class_areas(map);
  std::map<Label, double> ways = class_areas(direction);
  const Steady steady = steady_ground(both, difference, threshold);
  TaskResult out = result_of({map,
                              areas[changed],
                              areas[changed] + areas[unchanged],
                              summarise(raw).valid_voxels,
                              {steady.correlation},
                              arguments.has("threshold") ? "" : doubt_about(difference, steady, threshold)});
  out.products.push_back({.output = "direction",
                          .data = Labels{direction, {{fell, {"Fell", 0xE8622C}}, {rose, {"Rose", 0x2F7FD6}}}, "Class"},
                          .title = "Change of " + words});
  if (request.purpose.wants("magnitude")) {
    Image magnitude =
        floats_on(both, [values = difference.samples<float>()](std::int64_t i) { return std::abs(values[i]); });
    magnitude.metadata().window = {0, 2 * threshold};
    out.products.push_back({"magnitude", magnitude});
  }
  difference.metadata().window = {-2 * threshold, 2 * threshold};
  out.products.push_back({"difference", difference});
  out.figures.insert(out.figures.end(), {{"fell_area", ways[fell]}, {"rose_area", ways[rose]}});
  const AreaUnit unit = AreaUnit::of(areas[changed], before.geometry());
  out.summary += text(": the index fell by over {:.3g} on {}, and rose on {}", threshold, unit.words(ways[fell]),
                      unit.words(ways[rose]));
  report_shift(out, shift, before);
  if (!warnings.empty()) out.warnings.push_back(warnings[0]);
  out.chosen = {{"threshold", threshold}};
  return out;
}

}  // namespace tessera::change
