#include "core/methods/instances/instances.hpp"

#include <numeric>

#include "core/cpu/memory.hpp"
#include "core/cpu/parallel.hpp"
#include "core/image/summary.hpp"
#include "core/labels/label_sums.hpp"
#include "core/methods/instances/hills.hpp"

namespace tessera::instances {
namespace {

/// The highest pixel of each region by its number, the first of equals. That of 0 means nothing.
std::vector<Instance> summits_of(const Image& basins, const Cut& cut, const Image& values, float sign) {
  std::vector<Instance> summits(cut.regions + std::size_t{1});
  const auto basin_of = basins.samples<Label>();
  const auto heights = values.samples<float>();
  for (std::int64_t i = 0; i < std::ssize(basin_of); ++i) {
    if (basin_of[i] == 0) continue;
    Instance& summit = summits[cut.region_of[basin_of[i]]];
    if (summit.pixels++ > 0 && !(sign * heights[i] > summit.value)) continue;
    summit.top = basins.size().voxel(i);
    summit.value = sign * heights[i];
  }
  return summits;
}

bool is_highest_around(const Instance& peak, const Hills& hills, Vec3 sides) {
  const double reach = hills.reach + hills.reach_by_height * peak.value;
  const auto relief = hills.relief.samples<float>();
  const Extent size = hills.relief.size();
  const auto rows = static_cast<int>(std::min<double>(reach / sides.y, size.y));
  for (int y = std::max(0, peak.top.y - rows); y <= std::min(size.y - 1, peak.top.y + rows); ++y) {
    const double across = std::sqrt(std::max(0.0, reach * reach - std::pow((y - peak.top.y) * sides.y, 2)));
    const auto columns = static_cast<int>(std::min<double>(across / sides.x, size.x));
    for (int x = std::max(0, peak.top.x - columns); x <= std::min(size.x - 1, peak.top.x + columns); ++x) {
      if (-relief[size.offset({x, y, 0})] > peak.value) return false;
    }
  }
  return true;
}

/// Floods from the prominent peaks that have no higher ground within reach, and from the summit of each island.
Cut cut_by_tops(const watershed::Result& flooded, const Hills& hills, const std::stop_token& stop) {
  const auto basin_at = [&](Voxel at) { return flooded.basins.samples<Label>()[flooded.basins.size().offset(at)]; };
  const std::vector<Instance> peaks =
      summits_of(flooded.basins, cut_by_depth(flooded.hierarchy, hills.prominence), hills.relief, -1);
  const Cut islands = cut_by_count(flooded.hierarchy, 1);
  std::vector<float> highest(islands.regions + std::size_t{1}, -INFINITY);
  for (const Instance& peak : std::span(peaks).subspan(1)) {
    float& of_island = highest[islands.region_of[basin_at(peak.top)]];
    of_island = std::max(of_island, peak.value);
  }
  const Vec3 sides = voxel_sides(hills.relief).lengths;
  std::vector<Marker> markers(peaks.size() - 1);
  const auto judge = [&](std::int64_t i) {
    const Instance& peak = peaks[i + 1];
    const Label basin = basin_at(peak.top);
    if (peak.value == highest[islands.region_of[basin]] || is_highest_around(peak, hills, sides))
      markers[i] = {basin, static_cast<Label>(i + 1)};
  };
  parallel_each(std::ssize(markers), 256, judge, stop);
  return cut_by_markers(flooded.hierarchy, markers);
}

/// The regions that are large enough, from north to south and then from west to east.
std::vector<Label> kept_in_order(const std::vector<Instance>& regions, const Hills& hills) {
  const Vec3 sides = voxel_sides(hills.relief).lengths;
  std::vector<Label> kept;
  for (Label region = 1; region < regions.size(); ++region) {
    const auto pixels = static_cast<double>(regions[region].pixels);
    if (pixels > 0 && pixels * sides.x * sides.y >= hills.least_area) kept.push_back(region);
  }
  const Geometry& geometry = hills.relief.geometry();
  std::ranges::sort(kept, {}, [&](Label region) {
    const Vec3 place = geometry.to_world(centre_of(regions[region].top));
    return std::pair(geometry.space == Space::map ? -place.y : place.y, place.x);
  });
  return kept;
}

}  // namespace

Result separate(const Image& image, const Params& params, Engines engines, Context& context) {
  require_memory(48 * image.size().count(), "work on a part of the image");
  context.report("Finding the objects' size", 0);
  const Signal signal = signal_of(image, params.dark);
  Params own = params;
  if (params.dark && params.min_value) own.min_value = -*params.min_value;
  const Hills hills = hills_of(signal, own, engines.filterer, context);
  const float sign = params.dark ? -1 : 1;
  Result out{
      {}, {}, signal.scene, hills.size, sign * hills.min_value, signal.doubt.empty() ? hills.doubt : signal.doubt};
  if (summarise(hills.relief).valid_voxels == 0) {
    out.labels = Image::zeros(SampleType::uint32, image.size(), image.geometry());
    return out;
  }
  const watershed::Result flooded =
      watershed::flood(hills.relief, {.gradient = watershed::Gradient::none}, context, engines.watershed);
  context.fetch(flooded.basins);
  context.report("Choosing the tops", 0.8);
  Cut cut = cut_by_tops(flooded, hills, context.stop);
  // A tree is as tall as its highest pixel, and any other object has its top in its middle.
  const std::vector<Instance> regions = signal.scene == Scene::canopy_heights
                                            ? summits_of(flooded.basins, cut, hills.values, 1)
                                            : summits_of(flooded.basins, cut, hills.relief, -1);
  std::vector<Label> numbers(regions.size());
  for (const Label region : kept_in_order(regions, hills)) {
    Instance& instance = out.instances.emplace_back(regions[region]);
    instance.value = sign * hills.values.samples<float>()[image.size().offset(instance.top)];
    numbers[region] = static_cast<Label>(out.instances.size());
  }
  for (Label& region : cut.region_of) region = numbers[region];
  cut.regions = static_cast<Label>(out.instances.size());
  out.labels = region_labels(flooded.basins, cut);
  return out;
}

}  // namespace tessera::instances
