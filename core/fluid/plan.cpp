#include "core/fluid/plan.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/error.hpp"
#include "core/base/hash.hpp"
#include "core/base/text.hpp"
#include "core/fluid/similarity.hpp"
#include "core/image/summary.hpp"

namespace tessera::fluid {
namespace {

/// Enough for the detail of a whole head, and few enough to cost less than the voxels do.
constexpr double affordable_nodes = 80'000;

double finest_of(const Image& image) { return image.geometry().finest_spacing(image.size()); }

/// How many steps of `step` make about `length`, leaving at least three along an axis that has `count`.
int whole_steps(double length, double step, int count) {
  return std::clamp(static_cast<int>(std::lround(length / step)), 1, std::max(1, count / 3));
}

void shrink(const Image& image, double voxel, Vec3& factors, Extent& size, Separable& filter) {
  for (int axis = 0; axis < 3; ++axis) {
    const int factor = whole_steps(voxel, image.geometry().spacing()[axis], image.size()[axis]);
    filter[axis] = gaussian(image.size()[axis], factor > 1 ? factor / 2.0 : 0, Edge::repeated, factor);
    factors[axis] = factor;
    size[axis] = ceil_div(image.size()[axis], factor);
  }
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
  for (std::int64_t i = 0; i < wanted; ++i) values[i] = view.at(place(i));
  std::vector<float> known;
  std::ranges::copy_if(values, std::back_inserter(known), has_value);
  Survey result;
  if (!known.empty()) {
    const auto spare = std::ssize(known) / 1000;
    std::ranges::nth_element(known, known.begin() + spare);
    result.range.low = known[spare];
    std::ranges::nth_element(known, known.end() - 1 - spare);
    result.range.high = known.end()[-1 - spare];
  }
  if (result.range.high == result.range.low) {
    const Summary all = summarise(image);
    if (!all.centroid) throw Error(text("the {} image is constant, so there is nothing to align", role));
    return {{all.min, all.max}, image.geometry().to_world.inverse()(*all.centroid), false};
  }
  std::array<double, most_bins + 1> counts{};
  double mass = 0;
  for (std::int64_t i = 0; i < wanted; ++i) {
    if (!has_value(values[i])) continue;
    const double value = std::clamp((values[i] - result.range.low) / (result.range.high - result.range.low), 0.0, 1.0);
    ++counts[static_cast<int>(value * most_bins)];
    if (std::floor((mass + value) / 8) > std::floor(mass / 8)) result.body.push_back(centre_of(size.voxel(place(i))));
    mass += value;
    result.centre = result.centre + centre_of(size.voxel(place(i))) * value;
  }
  result.centre = result.centre * (1 / mass);
  std::ranges::sort(counts, std::greater());
  result.two_valued = counts[1] > 0.7 * (static_cast<double>(known.size()) - counts[0]);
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
  const double side = typical_side(fixed),
               coarsest = std::min({side / 32 / finest_of(fixed), side / 8 / smoothing, 8.0});
  return 1 + static_cast<int>(std::log2(std::max(1.0, coarsest + 1e-6)));
}

Level linear_level(const Image& fixed, const Image& moving, int factor, std::optional<int> bins) {
  Level level;
  shrink(fixed, factor * finest_of(fixed), level.shrink, level.size, level.shrink_fixed);
  shrink(moving, factor * finest_of(fixed), level.moving_shrink, level.moving_size, level.shrink_moving);
  for (int axis = 0; axis < 3; ++axis) level.spacing[axis] = fixed.geometry().spacing()[axis] * level.shrink[axis];
  level.bins = bins.value_or(std::clamp(static_cast<int>(std::sqrt(level.size.count()) / 2), 12, 32));
  return level;
}

Level fluid_level(const Image& fixed, const Image& moving, int factor, std::optional<int> bins, double smoothing) {
  const auto voxels = static_cast<double>(fixed.size().count());
  Level level = linear_level(fixed, moving, factor,
                             bins.value_or(std::clamp(static_cast<int>(std::sqrt(voxels) / 3), 16, most_bins)));
  const double affordable = fixed.size().z > 1 ? std::cbrt(voxels * fixed.geometry().voxel_volume() / affordable_nodes)
                                               : std::sqrt(voxels * fixed.geometry().pixel_area() / affordable_nodes);
  const double sigma = factor * smoothing, cell = factor * std::clamp(affordable, smoothing / 2, smoothing / 0.85);
  double closest = INFINITY;
  for (int axis = 0; axis < 3; ++axis) {
    const int count = level.size[axis], step = whole_steps(cell, level.spacing[axis], count),
              nodes = ceil_div(count - 1, step) + 1;
    level.nodes[axis] = nodes;
    level.node_spacing[axis] = step * level.spacing[axis];
    level.spline[axis] = cubic_spline(count, nodes, 1.0 / step);
    level.gather[axis] =
        gaussian(nodes, sigma / level.node_spacing[axis], Edge::zero) * level.spline[axis].transposed();
    level.blur[axis] = gaussian(nodes, sigma / level.node_spacing[axis], Edge::repeated);
    if (count > 1) closest = std::min(closest, level.node_spacing[axis]);
  }
  // Each iteration carries the flow one node further.
  level.solver_iterations = std::clamp(static_cast<int>(std::ceil(8 * sigma / closest)), 4, 40);
  level.longest_step = std::max(factor * finest_of(fixed) / 2, sigma / 8);
  return level;
}

}  // namespace tessera::fluid
