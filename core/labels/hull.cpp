#include "core/labels/hull.hpp"

#include <algorithm>

namespace tessera {
namespace {

/// The voxels on the left (`side` -1) or the right (1) of the convex hull of each slice.
std::vector<Voxel> hull_side(const Runs& runs, Extent grid, int side) {
  std::vector<Voxel> chain;
  for (const LabelRun& run : runs) {
    const Voxel at = grid.voxel(side < 0 ? run.first : run.first + run.count - 1);
    if (!chain.empty() && chain.back().y == at.y && chain.back().z == at.z) {
      if (side < 0) continue;
      chain.pop_back();
    }
    while (chain.size() >= 2 && chain.end()[-2].z == at.z) {
      const Vec3 base = centre_of(chain.end()[-2]);
      if (side * cross(centre_of(chain.back()) - base, centre_of(at) - base).z > 0) break;
      chain.pop_back();
    }
    chain.push_back(at);
  }
  return chain;
}

}  // namespace

std::array<Vec3, 2> furthest_pair(const Runs& runs, Extent grid, const Affine& to_world) {
  std::vector<Vec3> points;
  for (const int side : {-1, 1}) {
    for (const Voxel at : hull_side(runs, grid, side)) points.push_back(to_world(centre_of(at)));
  }
  Vec3 middle;
  for (const Vec3& point : points) middle = middle + point * (1.0 / static_cast<double>(points.size()));
  const auto radius = [&](Vec3 point) { return length(point - middle); };
  std::ranges::sort(points, std::greater(), radius);
  std::array ends{points.at(0), points.at(0)};
  double longest = 0;
  for (std::size_t i = 0; i < points.size(); ++i) {
    // Two points are no further apart than their radii together, and the radii fall.
    const double own = radius(points[i]);
    for (std::size_t j = 0; j < i && own + radius(points[j]) > longest; ++j) {
      if (length(points[i] - points[j]) <= longest) continue;
      longest = length(points[i] - points[j]);
      ends = {points[i], points[j]};
    }
  }
  return ends;
}

}  // namespace tessera
