#include "core/methods/registration/plan.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/base/error.hpp"
#include "core/base/hash.hpp"
#include "core/base/text.hpp"
#include "core/compute/quantiles.hpp"
#include "core/cpu/parallel.hpp"
#include "core/image/robust_range.hpp"
#include "core/image/summary.hpp"
#include "core/methods/registration/similarity.hpp"

namespace tessera::registration {
namespace {

/// Enough for the detail of a whole head, and few enough to cost less than the voxels do.
constexpr double affordable_nodes = 80'000;

double finest_of(const Image& image) { return image.geometry().finest_spacing(image.size()); }

/// How many steps of `step` make about `length`, leaving at least three along an axis that has `count`.
int whole_steps(double length, double step, int count) {
  return std::clamp(static_cast<int>(std::lround(length / step)), 1, std::max(1, count / 3));
}

void shrink(const Image& image, double voxel, double least_blur, Vec3& factors, Extent& size,
            compute::Separable& filter) {
  for (int axis = 0; axis < 3; ++axis) {
    const int factor = whole_steps(voxel, image.geometry().spacing()[axis], image.size()[axis]);
    filter[axis] = compute::gaussian(
        image.size()[axis],
        factor > 1 ? factor / 2.0 : least_blur * std::min(1.0, voxel / image.geometry().spacing()[axis]),
        compute::Edge::repeated, factor);
    factors[axis] = factor;
    size[axis] = ceil_div(image.size()[axis], factor);
  }
}

Level shrunk_level(const Image& fixed, const Image& moving, int factor, double least_blur, std::optional<int> bins,
                   Force force) {
  const double voxel = factor * finest_of(fixed);
  Level level;
  shrink(fixed, voxel, least_blur, level.shrink, level.size, level.shrink_fixed);
  shrink(moving, voxel, least_blur, level.moving_shrink, level.moving_size, level.shrink_moving);
  level.bins = bins.value_or(std::clamp(static_cast<int>(std::sqrt(level.size.count()) / 2), 12, 32));
  level.force = force;
  for (int axis = 0; axis < 3; ++axis) {
    level.spacing[axis] = fixed.geometry().spacing()[axis] * level.shrink[axis];
    const double width = (fixed.size().z > 1 ? 2 : 3) * voxel / level.spacing[axis];
    if (force == Force::correlation)
      level.window[axis] = compute::gaussian(level.size[axis], width, compute::Edge::repeated);
  }
  return level;
}

}  // namespace

Survey survey(const Image& image, const char* role) {
  const Extent size = image.size();
  const std::int64_t wanted = std::min<std::int64_t>(size.count(), 32'768);
  const auto place = [&](std::int64_t i) {
    return wanted == size.count() ? i : static_cast<std::int64_t>(scramble(i) % size.count());
  };
  const SampleView view = image.view();
  std::vector<float> values(wanted);
  parallel_each(wanted, 2048, [&](std::int64_t i) { values[i] = view.at(place(i)); });
  std::vector<float> known;
  std::ranges::copy_if(values, std::back_inserter(known), has_value);
  Survey result;
  result.has_gaps = image.validity() || known.size() < values.size();
  const RobustRange typical = RobustRange::of(image);
  std::erase_if(known, [&](float value) { return !typical.holds(value); });
  if (!known.empty()) {
    const auto [low, high] = compute::trimmed_range(known, 1000);
    // Hot voxels that are too mild to be outliers would still squeeze all others into a few bins.
    const double width = 1.0 * typical.bulk_high - typical.bulk_low;
    result.range = {std::max<double>(low, typical.bulk_low - width), std::min<double>(high, typical.bulk_high + width)};
  }
  if (result.range.high == result.range.low) {
    const Summary all = summarise(image);
    if (!all.centroid) throw Error(text("the {} image is constant, so there is nothing to align", role));
    return {{all.min, all.max}, image.geometry().to_world.inverse()(*all.centroid), false, result.has_gaps};
  }
  std::array<double, most_bins + 1> counts{};
  double mass = 0;
  for (std::int64_t i = 0; i < wanted; ++i) {
    if (!has_value(values[i])) continue;
    const double value = std::clamp((values[i] - result.range.low) / (result.range.high - result.range.low), 0.0, 1.0);
    ++counts[static_cast<int>(value * most_bins)];
    if (value > 0.1) result.body.push_back(centre_of(size.voxel(place(i))));
    mass += value;
    result.centre = result.centre + centre_of(size.voxel(place(i))) * value;
  }
  result.centre = result.centre * (1 / mass);
  std::ranges::sort(counts, std::greater());
  result.two_valued = counts[1] > 0.7 * std::accumulate(counts.begin() + 1, counts.end(), 0.0);
  return result;
}

double typical_side(const Image& image) {
  std::array<double, 3> sides{};
  for (int axis = 0; axis < 3; ++axis)
    sides[axis] = image.size()[axis] > 1 ? image.size()[axis] * image.geometry().spacing()[axis] : 0;
  std::ranges::sort(sides);
  return sides[1];
}

double default_smoothing(const Image& fixed) {
  const double most = fixed.geometry().space == Space::patient ? 4 : INFINITY;
  return std::max(std::min(typical_side(fixed) / 44, most), 0.75 * finest_of(fixed));
}

int default_levels(const Image& fixed, double smoothing) {
  const double side = typical_side(fixed);
  const double coarsest = std::min({side / 32 / finest_of(fixed), side / 8 / smoothing, 8.0});
  return 1 + static_cast<int>(std::log2(std::max(1.0, coarsest + 1e-6)));
}

Level plain_level(const Image& fixed, const Image& moving, int factor, std::optional<int> bins, Force force) {
  return shrunk_level(fixed, moving, factor, 0, bins, force);
}

Level linear_level(const Image& fixed, const Image& moving, int factor, std::optional<int> bins, Force force) {
  return shrunk_level(fixed, moving, factor, 0.5, bins, force);
}

int default_bins(const Image& fixed) {
  return std::clamp(static_cast<int>(std::sqrt(fixed.size().count()) / 3), 16, most_bins);
}

Level fluid_level(const Image& fixed, const Image& moving, int factor, int bins, Force force, double smoothing) {
  const auto voxels = static_cast<double>(fixed.size().count());
  Level level = plain_level(fixed, moving, factor, bins, force);
  const double affordable = fixed.size().z > 1 ? std::cbrt(voxels * fixed.geometry().voxel_volume() / affordable_nodes)
                                               : std::sqrt(voxels * fixed.geometry().pixel_area() / affordable_nodes);
  // Local correlation goes with less smoothing, of which the spline between nodes may then be the larger part.
  const double widest_cell = smoothing / (force == Force::correlation ? 0.5 : 0.85);
  const double sigma = factor * smoothing;
  const double cell = factor * std::clamp(affordable, smoothing / 2, widest_cell);
  double closest = INFINITY;
  for (int axis = 0; axis < 3; ++axis) {
    const int count = level.size[axis];
    const int step = whole_steps(cell, level.spacing[axis], count);
    const int nodes = ceil_div(count - 1, step) + 1;
    level.nodes[axis] = nodes;
    level.node_spacing[axis] = step * level.spacing[axis];
    level.spline[axis] = compute::cubic_spline(count, nodes, 1.0 / step);
    level.gather[axis] = level.spline[axis].transposed();
    level.blur_force[axis] = compute::gaussian(nodes, sigma / level.node_spacing[axis], compute::Edge::zero);
    level.blur[axis] = compute::gaussian(nodes, sigma / level.node_spacing[axis], compute::Edge::repeated);
    if (count > 1) closest = std::min(closest, level.node_spacing[axis]);
  }
  // Each iteration carries the flow one node further.
  level.solver_iterations = std::clamp(static_cast<int>(std::ceil(8 * sigma / closest)), 4, 40);
  level.longest_step = std::max(factor * finest_of(fixed) / 2, sigma / 8);
  return level;
}

}  // namespace tessera::registration
