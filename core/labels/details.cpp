#include "core/labels/details.hpp"

#include <algorithm>
#include <numeric>

#include "core/cpu/parallel.hpp"
#include "core/image/uptake.hpp"
#include "core/labels/mesh.hpp"

namespace tessera {
namespace {

/// For many small integers, which are quicker counted than ordered.
template <class T>
void count_order_statistics(const Runs& runs, const Image& measured, LabelDetails& details) {
  constexpr int lowest = -(1 << 15);
  const std::uint8_t* validity = measured.view().validity;
  const T* samples = measured.samples<T>().data();
  const int channels = measured.channels();
  std::vector<std::int64_t> up_to((1 << 16) - lowest);
  for (const LabelRun& run : runs) {
    for (std::int64_t voxel = run.first; voxel < run.first + run.count; ++voxel)
      up_to[samples[voxel * channels] - lowest] += !validity || validity[voxel] != 0 ? 1 : 0;
  }
  std::partial_sum(up_to.begin(), up_to.end(), up_to.begin());
  const std::int64_t count = up_to.back();
  if (count == 0) return;
  const auto ranked = [&](std::int64_t rank) {
    return static_cast<double>(std::ranges::upper_bound(up_to, rank) - up_to.begin() + lowest);
  };
  details.median = (ranked((count - 1) / 2) + ranked(count / 2)) / 2;
  details.minimum = ranked(0);
  details.maximum = ranked(count - 1);
}

template <class T>
void add_order_statistics(const Runs& runs, const Image& measured, LabelDetails& details) {
  if constexpr (sizeof(T) <= 2) {
    if (voxels_in(runs) > 1 << 16) return count_order_statistics<T>(runs, measured, details);
  }
  const SampleView view = measured.view();
  const auto samples = measured.samples<T>();
  std::vector<T> values;
  values.reserve(voxels_in(runs));
  for (const LabelRun& run : runs) {
    for (std::int64_t voxel = run.first; voxel < run.first + run.count; ++voxel) {
      if (has_value(view.at(voxel))) values.push_back(samples[voxel * view.channels]);
    }
  }
  if (values.empty()) return;
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::nth_element(values.begin(), middle, values.end());
  const T before_middle = values.size() % 2 == 0 ? *std::max_element(values.begin(), middle) : *middle;
  details.median = (1.0 * before_middle + *middle) / 2;
  details.minimum = *std::min_element(values.begin(), middle + 1);
  details.maximum = *std::max_element(middle, values.end());
}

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

double longest_distance(std::vector<Vec3> points) {
  Vec3 middle;
  for (const Vec3& point : points) middle = middle + point * (1.0 / static_cast<double>(points.size()));
  const auto radius = [&](Vec3 point) { return length(point - middle); };
  std::ranges::sort(points, std::greater(), radius);
  double longest = 0;
  for (std::size_t i = 0; i < points.size(); ++i) {
    // Two points are no further apart than their radii together, and the radii fall.
    const double own = radius(points[i]);
    for (std::size_t j = 0; j < i && own + radius(points[j]) > longest; ++j)
      longest = std::max(longest, length(points[i] - points[j]));
  }
  return longest;
}

/// The voxels to try a peak's sphere about. On a grid that is finer than any PET, one in every 2 mm will do.
std::vector<Voxel> peak_centres(const Runs& runs, const Image& grid) {
  Voxel stride;
  for (int axis = 0; axis < 3; ++axis)
    stride[axis] = std::max(1, static_cast<int>(2 / grid.geometry().spacing()[axis]));
  // A small label could fall through the lattice.
  if (voxels_in(runs) < 20'000) stride = {1, 1, 1};
  std::vector<Voxel> centres;
  for (const LabelRun& run : runs) {
    const Voxel first = grid.size().voxel(run.first);
    if (first.y % stride.y != 0 || first.z % stride.z != 0) continue;
    for (int i = 0; i < run.count; i += stride.x) centres.push_back({first.x + i, first.y, first.z});
  }
  return centres;
}

/// The grid with voxels of the sides that users measure in, and its corner at the origin.
Image in_lengths(Image grid) {
  Geometry geometry = grid.geometry();
  if (geometry.space != Space::patient) geometry = Geometry::patient(voxel_sides(grid).lengths);
  geometry.to_world.origin = {};
  grid.set_geometry(geometry);
  return grid;
}

}  // namespace

double surface_of(const Runs& runs, const Image& grid, const std::stop_token& stop) {
  return area_of(mesh_of(runs, in_lengths(grid), stop));
}

LabelDetails details_of(const Runs& runs, const Image& measured, const std::stop_token& stop) {
  LabelDetails details;
  const auto measure_values = [&] {
    with_sample_type(measured.type(), [&]<class T>(T) { add_order_statistics<T>(runs, measured, details); });
    if (is_pet(measured)) details.peak = peak_among(peak_centres(runs, measured), measured);
  };
  const auto measure_diameter = [&] {
    const Image grid = in_lengths(measured);
    std::vector<Vec3> hull;
    for (const int side : {-1, 1}) {
      for (const Voxel at : hull_side(runs, grid.size(), side)) hull.push_back(grid.geometry().to_world(centre_of(at)));
    }
    details.diameter = longest_distance(std::move(hull));
  };
  const auto measure_surface = [&] {
    if (measured.size().z > 1) details.surface = surface_of(runs, measured, stop);
  };
  side_by_side({measure_surface, measure_values, measure_diameter});
  return details;
}

}  // namespace tessera
