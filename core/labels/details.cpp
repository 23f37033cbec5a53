#include "core/labels/details.hpp"

#include <algorithm>
#include <numeric>

#include "core/cpu/parallel.hpp"
#include "core/image/uptake.hpp"
#include "core/labels/axial_diameters.hpp"
#include "core/labels/hull.hpp"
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
    if (runs.empty()) return;
    const auto [from, to] = furthest_pair(runs, measured.size(), in_lengths(measured).geometry().to_world);
    details.diameter = length(to - from);
    if (!has_axial_slices(measured)) return;
    const Measurement calipers = axial_diameters(runs, measured);
    details.long_axis = long_axis(calipers);
    details.short_axis = short_axis(calipers);
  };
  const auto measure_surface = [&] {
    if (measured.size().z > 1) details.surface = surface_of(runs, measured, stop);
  };
  side_by_side({measure_surface, measure_values, measure_diameter});
  return details;
}

}  // namespace tessera
