#include "core/methods/watershed/watershed.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/compute/gaussian.hpp"
#include "core/cpu/parallel.hpp"
#include "core/image/robust_range.hpp"
#include "core/methods/watershed/backend.hpp"

namespace tessera::watershed {
namespace {

Blur gaussian_blur(double sigma_voxels) {
  const std::vector<float> weights = compute::half_gaussian<float>(sigma_voxels);
  Blur blur;
  blur.radius = static_cast<int>(weights.size()) - 1;
  for (int i = 1; i <= blur.radius; ++i) blur.weights[i] = weights[i];
  return blur;
}

ReliefPlan plan_relief(const Image& image, const Params& params) {
  const Vec3 spacing = image.geometry().spacing();
  const auto slope = [](double step) { return static_cast<float>(0.5 / step); };
  ReliefPlan plan{params.gradient, {}, {slope(spacing.x), slope(spacing.y), slope(spacing.z)}};
  if (params.gradient == Gradient::none && image.channels() > 1) {
    throw Error("an image with several channels can only be flooded through a gradient");
  }
  if (params.gradient != Gradient::gaussian) return plan;
  const double widest = Blur::max_radius / 3.0 * image.geometry().finest_spacing(image.size());
  if (!(params.sigma >= 0 && params.sigma <= widest))
    throw Error(text("for this image sigma must be 0 to {:g}", widest));
  for (int axis = 0; axis < 3; ++axis) {
    if (image.size()[axis] > 1) plan.blurs[axis] = gaussian_blur(params.sigma / spacing[axis]);
  }
  return plan;
}

/// The heights that ordinary values can give. Beyond them lie outliers, which must not widen the grey levels.
Interval ordinary_heights(const Image& image, const ReliefPlan& plan) {
  double reach = 0;
  for (int channel = 0; channel < image.channels(); ++channel) {
    const RobustRange typical = RobustRange::of(image, channel);
    if (plan.gradient == Gradient::none) return {typical.low, typical.high};
    reach += 2 * (1.0 * typical.bulk_high - typical.bulk_low);
  }
  return {
      0, plan.gradient == Gradient::gaussian ? reach * std::max({plan.slopes.x, plan.slopes.y, plan.slopes.z}) : reach};
}

/// Raises every voxel to the height of the step that floods it.
void immerse_in_steps(Backend& backend, bool whole_numbers, Interval ordinary) {
  const Interval all = backend.relief_range();
  const Interval range{std::max(all.low, ordinary.low), std::min(all.high, ordinary.high)};
  if (!(range.low < range.high)) return;
  const double span = range.high - range.low;
  const double unit = whole_numbers ? std::ceil(span / 65535) : span / 4095;
  const GreyLevels levels{static_cast<float>(range.low), static_cast<float>(unit), static_cast<int>(span / unit) + 1};
  const std::vector<FrontChange> changes = backend.front_changes(levels);
  std::vector<float> heights(levels.count);
  FrontChange front;
  for (std::int64_t level = 0, water = 0; level < levels.count; ++level) {
    heights[level] = static_cast<float>(range.low + unit * static_cast<double>(water));
    front.pairs += changes[level].pairs;
    front.differences += changes[level].differences;
    if (level == water) water += front.pairs > 0 ? front.differences / front.pairs : 1;
  }
  backend.replace_heights(levels, heights);
}

/// A back end that has found the basins, and their number.
struct Drained {
  std::unique_ptr<Backend> backend;
  Label basins;
};

Drained drained(const Image& image, const Params& params, Context& context, BackendFactory backend_factory) {
  if (image.size().count() > UINT32_MAX / 3) throw Error("the watershed takes at most 1.4 billion voxels");
  const ReliefPlan plan = plan_relief(image, params);
  context.report("Finding edges", 0);
  auto backend = backend_factory(context);
  backend->make_relief(image, plan);
  if (params.multi_degree) immerse_in_steps(*backend, is_integer(image.type()), ordinary_heights(image, plan));
  context.report("Draining", 0.2);
  const Label basins = backend->drain();
  if (basins == 0) throw Error("there is nothing to segment: no voxel has a value");
  context.report("Joining basins", 0.55);
  return {std::move(backend), basins};
}

Result joined(Backend& backend, Label basins, bool with_relief) {
  Result result;
  result.hierarchy = {basins, backend.join_basins()};
  backend.write(result, with_relief);
  return result;
}

}  // namespace

Division Backend::divide(Label basins, const CutRule& rule) {
  Result result = joined(*this, basins, false);
  const Cut cut = cut_by(result.hierarchy, rule);
  const auto labels = result.basins.writable<Label>();
  parallel_for(std::ssize(labels), 1 << 16, [&](std::int64_t begin, std::int64_t end) {
    for (Label& label : labels.subspan(begin, end - begin)) label = cut.region_of[label];
  });
  return {result.basins, cut.regions, basins, result.hierarchy.fewest_regions()};
}

Result flood(const Image& image, const Params& params, Context& context, BackendFactory backend_factory) {
  const auto [backend, basins] = drained(image, params, context, backend_factory);
  return joined(*backend, basins, params.keep_relief);
}

Division divide(const Image& image, const Params& params, const CutRule& rule, Context& context,
                BackendFactory backend_factory) {
  const auto [backend, basins] = drained(image, params, context, backend_factory);
  return backend->divide(basins, rule);
}

}  // namespace tessera::watershed
