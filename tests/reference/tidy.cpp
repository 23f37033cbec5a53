#include "tests/reference/tidy.hpp"

#include <algorithm>
#include <map>

#include "tests/reference/neighbours.hpp"

namespace tessera::reference {
namespace {

/// The voxels that `first` reaches over faces through those that pass.
std::vector<std::int64_t> reached_from(std::int64_t first, Extent size,
                                       const std::function<bool(std::int64_t)>& passes) {
  std::vector<bool> seen(size.count());
  std::vector<std::int64_t> found{first};
  seen[first] = true;
  for (std::size_t i = 0; i < found.size(); ++i) {
    for (const std::int64_t next : neighbours(size, found[i])) {
      if (!seen[next] && passes(next)) found.push_back(next);
      seen[next] = true;
    }
  }
  return found;
}

bool on_edge(Extent size, std::int64_t offset) {
  const Voxel at = size.voxel(offset);
  return std::ranges::any_of(std::array{0, 1, 2},
                             [&](int axis) { return size[axis] > 1 && (at[axis] == 0 || at[axis] + 1 == size[axis]); });
}

std::vector<std::int64_t> surface_voxels(const LabelGrid& grid, Label label) {
  std::vector<std::int64_t> surface;
  for (std::int64_t i = 0; i < grid.size.count(); ++i) {
    const auto differs = [&](std::int64_t next) { return grid.labels[next] != label; };
    if (grid.labels[i] == label && (on_edge(grid.size, i) || std::ranges::any_of(neighbours(grid.size, i), differs)))
      surface.push_back(i);
  }
  return surface;
}

}  // namespace

double LabelGrid::distance(std::int64_t a, std::int64_t b) const {
  const Vec3 step = centre_of(size.voxel(a)) - centre_of(size.voxel(b));
  return length({step.x * sides.x, step.y * sides.y, step.z * sides.z});
}

std::vector<Label> with_margin(const LabelGrid& grid, double margin) {
  std::vector<Label> result = grid.labels;
  for (std::int64_t a = 0; a < grid.size.count(); ++a) {
    std::pair<double, Label> nearest{HUGE_VAL, 0};
    for (std::int64_t b = 0; b < grid.size.count(); ++b) {
      if (grid.labels[b] != grid.labels[a]) nearest = std::min(nearest, {grid.distance(a, b), grid.labels[b]});
    }
    if (margin > 0 && grid.labels[a] == 0 && nearest.first <= margin) result[a] = nearest.second;
    if (margin < 0 && nearest.first <= -margin) result[a] = 0;
  }
  return result;
}

std::vector<Label> with_holes_filled(const LabelGrid& grid, Label label) {
  std::vector<Label> result = grid.labels;
  for (std::int64_t i = 0; i < grid.size.count(); ++i) {
    if (grid.labels[i] != 0) continue;
    const auto around = reached_from(i, grid.size, [&](std::int64_t next) { return grid.labels[next] != label; });
    if (std::ranges::none_of(around, [&](std::int64_t one) { return on_edge(grid.size, one); })) result[i] = label;
  }
  return result;
}

std::vector<Label> without_islands(const LabelGrid& grid, int least, bool only_largest) {
  std::vector<Label> result(grid.labels.size());
  std::map<Label, std::vector<std::int64_t>> largest;
  for (std::int64_t i = 0; i < grid.size.count(); ++i) {
    const Label label = grid.labels[i];
    const auto island = reached_from(i, grid.size, [&](std::int64_t next) { return grid.labels[next] == label; });
    if (std::ssize(island) < least) continue;
    if (island.size() > largest[label].size()) largest[label] = island;
    if (!only_largest) result[i] = label;
  }
  for (const auto& [label, island] : largest) {
    for (const std::int64_t i : island) result[i] = label;
  }
  return result;
}

std::vector<double> blurred_share(const LabelGrid& grid, Label label, double sigma) {
  Voxel reach;
  for (int axis = 0; axis < 3; ++axis) reach[axis] = static_cast<int>(std::lround(3 * sigma / grid.sides[axis]));
  const Extent window{2 * reach.x + 1, 2 * reach.y + 1, 2 * reach.z + 1};
  std::vector<double> shares;
  for (std::int64_t i = 0; i < grid.size.count(); ++i) {
    double sum = 0;
    double weights = 0;
    for (std::int64_t j = 0; j < window.count(); ++j) {
      Voxel at = grid.size.voxel(i);
      double squares = 0;
      for (int axis = 0; axis < 3; ++axis) {
        const int step = window.voxel(j)[axis] - reach[axis];
        squares += std::pow(step * grid.sides[axis] / sigma, 2);
        at[axis] = std::clamp(at[axis] + step, 0, grid.size[axis] - 1);
      }
      weights += std::exp(-squares / 2);
      sum += grid.labels[grid.size.offset(at)] == label ? std::exp(-squares / 2) : 0;
    }
    shares.push_back(sum / weights);
  }
  return shares;
}

std::vector<double> surface_distances(const LabelGrid& first, const LabelGrid& second, Label label) {
  const std::array surfaces{surface_voxels(first, label), surface_voxels(second, label)};
  std::vector<double> distances;
  for (const int side : {0, 1}) {
    for (const std::int64_t from : surfaces[side]) {
      double nearest = HUGE_VAL;
      for (const std::int64_t to : surfaces[1 - side]) nearest = std::min(nearest, first.distance(from, to));
      distances.push_back(nearest);
    }
  }
  std::ranges::sort(distances);
  return distances;
}

}  // namespace tessera::reference
