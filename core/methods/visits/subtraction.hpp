#pragma once

#include "core/labels/device_runs.hpp"
#include "core/methods/visits/matching.hpp"
#include "core/methods/visits/region.hpp"

namespace tessera::visits {

/// Judges single voxels of the matched scans.
struct Judge {
  VolumeView<float> first, second;
  SmoothField noise, first_divisor;
  Float3 slip;  ///< In voxels: how far the registration may be off along each axis.
  bool seeks_bright;
  float least_step, threshold;

  /// In FLAIR a lesion is over the first of these, and what it replaces over the second, as fluid is not.
  static constexpr float lesion_level = 1.1F, tissue_level = 0.75F;
  /// No cortex is this bright.
  static constexpr float plain_lesion_level = 1.35F;

  /// 1 if it rose by more than its noise, 2 if it fell, and otherwise 0.
  TESSERA_HD int direction(Voxel at) const {
    const float bright = larger(first[at], second[at]);
    const float dark = smaller(first[at], second[at]);
    if (seeks_bright && !(bright > lesion_level && dark > tissue_level)) return 0;
    if (bright - dark <= larger(2 * noise(at), least_step / 3)) return 0;
    return second[at] > first[at] ? 1 : 2;
  }

  TESSERA_HD Sign sign(Voxel at) const {
    const VolumeView<float> dark = second[at] > first[at] ? first : second;
    const registration::Volume around{dark.data, dark.size};
    float highest = dark[at];
    for (int face = 0; face < face_count; ++face)
      highest = larger(highest, around.sample(position_of(at) + position_of(across_face({}, face)) * slip));
    const float unexplained = larger(first[at], second[at]) - highest;
    const float excess = unexplained / noise(at);
    return {(second[at] - first[at]) * first_divisor(at), excess, excess > threshold && unexplained > least_step,
            dark[at] > lesion_level, highest > plain_lesion_level};
  }
};

/// Fills in the voxels that differ, and their signs.
template <class Loops>
void find_differing(Loops& loops, const Judge& judge, MaskView searched, Subtraction& result) {
  const Extent size = searched.size;
  auto directions = generate<std::uint8_t>(
      loops, size, [=] TESSERA_BODY(Voxel at) { return searched[at] != 0 ? judge.direction(at) : 0; });
  result.differing = shapes_from(loops, std::move(directions), {}, size);
  std::vector<std::int64_t> offsets;
  for (const auto& [direction, runs] : result.differing) {
    for (const LabelRun& run : runs) {
      for (int i = 0; i < run.count; ++i) offsets.push_back(run.first + i);
    }
  }
  if (offsets.empty()) return;
  const auto offset_list = copy_of(loops, offsets);
  const auto all_signs = zeros<Sign>(loops, offset_list.size);
  const std::int64_t* listed = offset_list.data;
  Sign* signs = all_signs.data;
  each_entry(loops, offset_list.size.x, [=] TESSERA_BODY(int i) { signs[i] = judge.sign(size.voxel(listed[i])); });
  result.signs = read_back<Sign>(loops, all_signs);
}

/// The second scan as it would look in the first's place. It is not blurred, since it is to be looked at.
template <class Loops>
Image aligned_second(Loops& loops, const Problem& problem, const Correspondence& to_second, SmoothField first_divisor,
                     SmoothField second_divisor) {
  const Extent size = problem.second.size();
  const auto all = values_above(loops, loops.upload(problem.second), size, static_cast<float>(problem.ranges[1].low));
  const registration::Volume values{all.data, size};
  const auto zero = static_cast<float>(problem.ranges[0].low);
  auto aligned = generate<float>(loops, problem.first.size(), [=] TESSERA_BODY(Voxel at) {
    const Float3 place = to_second(at);
    return to_second.is_inside(place) ? zero + values.sample(place) * first_divisor(at) / second_divisor(at) : no_value;
  });
  return to_image(loops, std::move(aligned), problem.first.geometry());
}

/// One scan above its value in air, on its own grid and blurred to match the other.
template <class Loops>
Volume<Loops, float> softened(Loops& loops, const Problem& problem, int visit) {
  const Image& scan = visit == 0 ? problem.first : problem.second;
  auto values = values_above(loops, loops.upload(scan), scan.size(), static_cast<float>(problem.ranges.at(visit).low));
  return spread(loops, std::move(values), matching_blurs(problem).at(visit), scan.geometry().spacing());
}

template <class Loops>
Volume<Loops, float> pulled(Loops& loops, VolumeView<float> second, const Correspondence& to_second, MaskView set) {
  return generate<float>(
      loops, set.size, [=] TESSERA_BODY(Voxel at) { return set[at] != 0 ? spline_sample(second, to_second(at)) : 0; });
}

template <class Loops>
Subtraction subtract(const Problem& problem, Context& context) {
  Loops loops(context);
  const Image& grid = problem.first;
  Loops::require(22 * grid.size().count() + 8 * problem.second.size().count(),
                 stored_bytes(grid) + stored_bytes(problem.second), 9 * grid.size().count());
  Volume<Loops, float> residual;
  const Correspondence to_second = correspondence_of(loops, problem, residual);
  const Region<Loops> region = region_of(loops, problem, to_second);
  const MaskView compared = region.compared;
  Subtraction result{{}, {}, {}, {}, region.wanted, region.covered, count(loops, region.searched), {}};
  if (result.searched == 0)
    throw Error(
        "the two scans have nothing in common to search: check that they overlap, and the mask if there is one");

  context.report("Matching the intensities", 0.7);
  const Lattice lattice(grid);
  auto first = levelled(loops, softened(loops, problem, 0), compared, lattice, problem, problem.ranges[0]);
  auto second = levelled(loops, pulled(loops, softened(loops, problem, 1), to_second, compared), compared, lattice,
                         problem, problem.ranges[1]);
  const VolumeView<float> a = first.values;
  const VolumeView<float> b = second.values;
  result.likeness = likeness_of(loops, a, b, compared, grid.geometry().spacing());
  for (int round = 0; round < 2 && problem.is_shaded; ++round) balance(loops, first, second, compared, lattice);

  context.report("Looking for candidates", 0.85);
  const auto noise = noise_between(loops, a, b, compared, lattice);
  const Vec3 spacing = grid.geometry().spacing();
  const auto slip = [&](int axis) { return spacing[axis] < 2 ? 1 / spacing[axis] : 0.5; };
  const SmoothField divisor = first.divisor;
  find_differing(loops,
                 {a, b, noise, divisor, registration::narrow({slip(0), slip(1), slip(2)}), problem.seeks_bright,
                  problem.least_step, problem.threshold},
                 region.searched, result);
  auto difference = generate<float>(
      loops, grid.size(), [=] TESSERA_BODY(Voxel at) { return compared[at] != 0 ? (b[at] - a[at]) * divisor(at) : 0; });
  result.difference = to_image(loops, std::move(difference), grid.geometry());
  result.aligned = aligned_second(loops, problem, to_second, divisor, second.divisor);
  return result;
}

}  // namespace tessera::visits
