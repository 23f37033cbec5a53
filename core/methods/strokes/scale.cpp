#include "core/methods/strokes/scale.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "core/compute/quantiles.hpp"

namespace tessera::strokes {
namespace {

Scale scale_from(std::span<const float> values, const std::vector<Mark>& marks, std::optional<Object> only) {
  std::map<Object, std::vector<float>> by_object;
  std::vector<float> all;
  for (std::size_t i = 0; i < marks.size(); ++i) {
    if (!has_value(values[i])) continue;
    all.push_back(values[i]);
    if (marks[i].object != 0) by_object[marks[i].object].push_back(values[i]);
  }
  if (by_object.empty()) throw Error("the objects' strokes lie where the image has no data: draw them on the objects");
  if (only && by_object.contains(*only)) std::erase_if(by_object, [&](const auto& one) { return one.first != *only; });

  std::vector<float> medians;
  std::vector<float> deviations;
  for (auto& [object, own] : by_object) {
    medians.push_back(compute::quantile(own, 0.5));
    for (const float value : own) deviations.push_back(std::abs(value - medians.back()));
  }
  // An image without noise is measured by its contrast instead.
  constexpr float deviations_per_median = 1.48F;
  constexpr float least_share = 0.002F;
  constexpr float far = 5;
  const float contrast = compute::quantile(all, 0.95) - compute::quantile(all, 0.05);
  const float unit = std::max(deviations_per_median * compute::quantile(deviations, 0.5), least_share * contrast);
  const auto [darkest, brightest] = std::ranges::minmax(medians);
  const float per_unit = unit > 0 ? 1 / unit : 1;
  return {darkest, per_unit, -far, (brightest - darkest) * per_unit + far};
}

}  // namespace

std::vector<Scale> pooled_scales(const std::vector<std::vector<float>>& bands, const std::vector<Mark>& marks) {
  std::vector<Scale> scales;
  for (const std::vector<float>& values : bands) scales.push_back(scale_from(values, marks, {}));
  return scales;
}

std::vector<Scale> own_scales(const std::vector<std::vector<float>>& bands, const std::vector<Mark>& marks,
                              Object object) {
  const float clearly = 2 + 60 / static_cast<float>(1 + std::ranges::count(marks, object, &Mark::object));
  std::vector<Scale> scales = pooled_scales(bands, marks);
  for (std::size_t band = 0; band < bands.size(); ++band) {
    const Scale own = scale_from(bands[band], marks, object);
    const float ratio = own.per_unit / scales[band].per_unit;
    // A line that grazes an edge seems rough, and too soft a scale would lose that edge.
    if (ratio > clearly || ratio < 0.25F / clearly) scales[band] = own;
  }
  return scales;
}

}  // namespace tessera::strokes
