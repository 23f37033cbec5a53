#pragma once

// Two ways to the brain by the watershed.

#include "core/image/device_image.hpp"
#include "core/methods/brain/head.hpp"
#include "core/methods/brain/joining.hpp"
#include "core/methods/brain/steps.hpp"

namespace tessera::brain {

/// The watershed's basins of a relief, where bodies can read them.
struct Flooded {
  watershed::Result result;
  const Label* basins;
};

template <class Loops>
Flooded flood(Loops& loops, Volume<Loops, float> relief, watershed::BackendFactory backend) {
  Context quiet = loops.context().quiet();
  const Image image = to_image(loops, std::move(relief), Geometry::patient(CoarseGrid::spacing));
  Flooded flooded{watershed::flood(image, {.gradient = watershed::Gradient::none}, quiet, backend), nullptr};
  flooded.basins = static_cast<const Label*>(loops.upload(flooded.result.basins).data);
  return flooded;
}

/// What holds less of the sample of white matter is not the brain.
constexpr double brain_share_of_sample = 0.6;

/// Skull stripping by a pre-flooded watershed of the inverted image (Hahn and Peitgen 2000). With basins merged up to a
/// depth of half of white matter's intensity, the brain of a T1 scan is one: that with most of the sample.
template <class Loops>
Mask<Loops> preflooded_basin(Loops& loops, const Head<Loops>& head, VolumeView<float> level,
                             watershed::BackendFactory backend) {
  const VolumeView<float> values = head.values;
  const MaskView sample = head.sample;
  const Extent size = values.size;
  const Flooded flooded =
      flood(loops, generate<float>(loops, size, [=] TESSERA_BODY(Voxel at) { return -values[at]; }), backend);
  const Cut cut = cut_by_depth(flooded.result.hierarchy, 0.5 * head.white);
  const auto table = copy_of(loops, cut.region_of);
  const RegionView regions{flooded.basins, table.data, size, static_cast<int>(cut.regions) + 1};
  const Counts held =
      histogram(loops, size, regions.count, [=] TESSERA_BODY(Voxel at) { return sample[at] != 0 ? regions[at] : -1; });
  const auto best = std::ranges::max_element(held);
  std::vector<std::uint8_t> kept(regions.count);
  kept[best - held.begin()] = 1;
  // In T2 the basins are the fluid's, and all meet in white matter.
  const bool is_brain = static_cast<double>(*best) >= brain_share_of_sample * static_cast<double>(count(loops, sample));
  if (is_brain) join_through_white_matter(loops, regions, level, head.skin, kept);
  const auto kept_table = copy_of(loops, kept);
  const std::uint8_t* is_kept = kept_table.data;
  const float least = 0.2F * head.white;
  return where(loops, size, [=] TESSERA_BODY(Voxel at) { return is_kept[regions[at]] != 0 && values[at] >= least; });
}

/// Both hemispheres count, if they have come apart.
constexpr float lesser_components = 0.25F;

/// Up to 400 mL that is surely brain, in any contrast.
template <class Loops>
Mask<Loops> core_of(Loops& loops, const Head<Loops>& head, VolumeView<float> level) {
  const MaskView skin = head.skin;
  // In a uniform image fat is hardly brighter than white matter, and only a small core keeps clear of it.
  const double most_ml = head.air_noise > 0 ? 280 : 400;
  Mask<Loops> core;
  for (int percent = 60; percent <= 90; percent += 5) {
    const float least = static_cast<float>(percent) / 100;
    const auto alike = where(loops, level.size, [=] TESSERA_BODY(Voxel at) {
      return skin[at] == 0 && level[at] > least && level[at] < 1.35F;
    });
    core = largest_components(loops, eroded(loops, alike, CoarseGrid::spacing, 4), head.sample, lesser_components);
    if (static_cast<double>(count(loops, core)) * CoarseGrid::cube_ml <= most_ml) break;
  }
  return core;
}

/// The second way: floods from the core, and from the skin and all beyond `reach_mm` of the core, until they meet in
/// the dark of the skull.
template <class Loops>
Mask<Loops> marked_basin(Loops& loops, const Head<Loops>& head, VolumeView<float> level, double reach_mm,
                         watershed::BackendFactory backend) {
  constexpr std::uint32_t brain = 1;
  constexpr std::uint32_t rest = 2;
  const Extent size = level.size;
  const auto core_voxels = core_of(loops, head, level);
  const auto near_voxels = dilated(loops, core_voxels, CoarseGrid::spacing, reach_mm);
  const MaskView core = core_voxels;
  const MaskView near = near_voxels;
  const MaskView skin = head.skin;
  const auto all_marks = generate<std::uint8_t>(loops, size, [=] TESSERA_BODY(Voxel at) {
    return core[at] != 0 ? brain : skin[at] != 0 || near[at] == 0 ? rest : 0;
  });
  const VolumeView<std::uint8_t> marks = all_marks;
  // Marks lie below everything, so each is the floor of a basin. The cap keeps bright fluid and fat from being deep.
  auto relief =
      generate<float>(loops, size, [=] TESSERA_BODY(Voxel at) { return marks[at] != 0 ? -2 : -smaller(level[at], 1); });
  const Flooded flooded = flood(loops, std::move(relief), backend);

  const Label* basins = flooded.basins;
  const auto basin_marks = zeros<std::uint32_t>(loops, {static_cast<int>(flooded.result.hierarchy.basins) + 1});
  std::uint32_t* mark_of = basin_marks.data;
  loops.each(size, [=] TESSERA_BODY(Voxel at) { atomic_max(mark_of[basins[size.offset(at)]], marks[at]); });
  std::vector<Marker> markers;
  for (Label basin = 0; const std::uint32_t mark : read_back<std::uint32_t>(loops, basin_marks)) {
    if (mark != 0) markers.push_back({basin, mark});
    ++basin;
  }
  const auto table = copy_of(loops, cut_by_markers(flooded.result.hierarchy, markers).region_of);
  const Label* region_of = table.data;
  return where(loops, size, [=] TESSERA_BODY(Voxel at) { return region_of[basins[size.offset(at)]] == brain; });
}

/// A basin without its dark rim. Where strong shading has darkened a whole lobe, that is only what is darker still.
template <class Loops>
Mask<Loops> without_rim(Loops& loops, MaskView basin, VolumeView<float> values, bool shaded) {
  const float median = histogram_of(loops, values, basin, brightest).quantile(0.5);
  const auto all_means = shaded ? nearby_means(loops, values, basin, 10, median) : Volume<Loops, float>();
  const VolumeView<float> means = all_means;
  return where(loops, basin.size, [=] TESSERA_BODY(Voxel at) {
    const float shade = shaded ? means[at] / median : 1;
    return basin[at] != 0 && values[at] >= 0.55F * median * smaller(1, larger(1.7F * shade * shade, shade));
  });
}

/// Takes thin bridges off some tissue, and closes its sulci and ventricles. Pieces of `share` times the size of the
/// largest stay.
template <class Loops>
Mask<Loops> tidied(Loops& loops, MaskView tissue, float share) {
  constexpr Vec3 spacing = CoarseGrid::spacing;
  auto brain = eroded(loops, tissue, spacing, 3);
  brain = largest_components(loops, brain, brain, share);
  brain = both(loops, dilated(loops, brain, spacing, 3), tissue);
  brain = largest_components(loops, brain, brain, share);
  return holes_filled(loops, closed(loops, brain, spacing, 8));
}

}  // namespace tessera::brain
