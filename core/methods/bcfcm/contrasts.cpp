#include "core/methods/bcfcm/contrasts.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/compute/quantiles.hpp"
#include "core/image/crop.hpp"
#include "core/methods/bcfcm/joining.hpp"
#include "core/task/cpu_loops.hpp"

namespace tessera::bcfcm {

namespace {

using Memberships = std::array<float, max_classes>;

/// From the median of the local variance, which edges hardly move.
float noise_weight(const std::vector<JointSample>& samples, int contrast) {
  std::vector<float> variances;
  double squares = 0;
  for (const JointSample& sample : samples) {
    variances.push_back(sample.variances[contrast]);
    squares += 1.0 * sample.values[contrast] * sample.values[contrast] / static_cast<double>(samples.size());
  }
  const double median = compute::ranked(variances, std::ssize(variances) / 2);
  return static_cast<float>(1 / std::max({median, 1e-4 * squares, 1e-30}));
}

/// Moves the centres to the means by `share_of(sample)`, and returns the cost of the fit before that.
template <class Shares>
double move_centres(JointModel& model, const std::vector<JointSample>& samples, const Shares& shares_of) {
  std::array<std::array<double, max_contrasts>, max_classes> sums{};
  std::array<double, max_classes> totals{};
  double cost = 0;
  for (const JointSample& sample : samples) {
    const Memberships shares = shares_of(sample);
    for (int i = 0; i < model.classes; ++i) {
      const double weight = model.fuzziness == 2 ? shares[i] * shares[i] : std::pow(shares[i], model.fuzziness);
      cost += weight * model.distance(sample.values, i);
      totals[i] += weight;
      for (int contrast = 0; contrast < model.contrasts; ++contrast)
        sums[i][contrast] += weight * sample.values[contrast];
    }
  }
  for (int i = 0; i < model.classes; ++i) {
    for (int contrast = 0; contrast < model.contrasts && totals[i] > 0; ++contrast)
      model.centres[i][contrast] = static_cast<float>(sums[i][contrast] / totals[i]);
  }
  return cost;
}

/// Returns the cost that it ends with.
double fit_from(int leading, JointModel& model, const std::vector<JointSample>& samples) {
  move_centres(model, samples, [&](const JointSample& sample) {
    Memberships shares{};
    shares[std::max(sample.classes[leading] - 1, 0)] = 1;
    return shares;
  });
  const auto fuzzy_shares = [&](const JointSample& sample) {
    Memberships shares{};
    model.share_out(sample.values, shares.data());
    return shares;
  };
  double cost = INFINITY;
  for (int iteration = 0; iteration < 200; ++iteration) {
    const double before = std::exchange(cost, move_centres(model, samples, fuzzy_shares));
    if (before - cost < 1e-6 * cost) break;
  }
  return cost;
}

JointModel with_rising_centres(const JointModel& model) {
  std::vector<const float*> order;
  for (int i = 0; i < model.classes; ++i) order.push_back(model.centres[i]);
  std::ranges::stable_sort(order, {}, [](const float* centre) { return centre[0]; });
  JointModel sorted = model;
  for (int i = 0; i < model.classes; ++i) std::copy_n(order[i], max_contrasts, sorted.centres[i]);
  return sorted;
}

}  // namespace

JointModel fit_jointly(std::vector<JointSample> samples, int contrasts, const Params& params) {
  std::erase_if(samples, [](const JointSample& sample) { return sample.classes[0] == 0; });
  if (samples.empty()) throw Error("the foreground is too small a part of the image for several contrasts; crop it");
  JointModel start{contrasts, params.classes, static_cast<float>(params.fuzziness)};
  for (int contrast = 0; contrast < contrasts; ++contrast) start.weights[contrast] = noise_weight(samples, contrast);
  std::vector<JointModel> models(contrasts, start);
  std::vector<double> costs(contrasts);
  parallel_each(contrasts, 1, [&](std::int64_t leading) {
    costs[leading] = fit_from(static_cast<int>(leading), models[leading], samples);
  });
  return with_rising_centres(models[std::ranges::min_element(costs) - costs.begin()]);
}

Result cpu_joiner(const std::vector<Result>& alone, const Params& params, Context& context) {
  return join<compute::CpuLoops>(alone, params, context);
}

bool has_contrasts(const Image& image) {
  return image.channels() > 1 && image.geometry().space == Space::patient && !image.metadata().colour &&
         !image.metadata().raster;
}

Result segment_contrasts(const Image& image, const Params& params, Context& context, BackendFactory backend,
                         Joiner joiner) {
  if (image.channels() > max_contrasts)
    throw Error(text("at most {} contrasts can be classified together; choose one with --band", max_contrasts));
  std::vector<Result> alone;
  Params each = params;
  each.memberships = false;
  for (int contrast = 0; contrast < image.channels(); ++contrast) {
    alone.push_back(segment(channel_of(image, contrast), each, context, backend));
    each.mask = alone[0].labels;
  }
  Result joint = joiner(alone, params, context);
  for (const Result& one : std::span(alone).subspan(1)) {
    joint.iterations = std::max(joint.iterations, one.iterations);
    joint.converged = joint.converged && one.converged;
    joint.field_span = std::max(joint.field_span, one.field_span);
    joint.warnings.insert(joint.warnings.end(), one.warnings.begin(), one.warnings.end());
  }
  return joint;
}

}  // namespace tessera::bcfcm
