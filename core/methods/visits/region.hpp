// Where two scans are compared.
#pragma once

#include "core/compute/connected_components.hpp"
#include "core/compute/reductions.hpp"
#include "core/labels/axial_diameters.hpp"
#include "core/methods/visits/resampling.hpp"

namespace tessera::visits {

template <class Loops>
struct Region {
  Mask<Loops> compared;  ///< What both scans show of the brain, or else of the body and the mask.
  Mask<Loops> searched;  ///< The part of that in which candidates are looked for.
  std::int64_t wanted = 0, covered = 0;
};

/// The brain of either visit, since one alone can miss a lobe; or else all that is brighter than air. Holes are filled
/// in each axial slice, which takes in the ventricles and the lungs.
template <class Loops>
Mask<Loops> anatomy_of(Loops& loops, const Problem& problem, const Correspondence& to_second) {
  const Extent size = problem.first.size();
  const int across = axial_axis(problem.first);
  if (problem.first_brain.empty()) {
    const SampleView scan = loops.upload(problem.first);
    const Interval range = problem.ranges[0];
    const auto least = static_cast<float>(
        range.low + (problem.fixed_level > 0 ? problem.fixed_level / 2 : (range.high - range.low) / 12));
    const auto bright = where(loops, size, [=] TESSERA_BODY(Voxel at) { return scan.at(size.offset(at)) > least; });
    return holes_filled(loops, largest_components(loops, bright, bright, 0.2F), across);
  }
  const SampleView first = loops.upload(problem.first_brain);
  const SampleView second = loops.upload(problem.second_brain);
  const auto either = where(loops, size, [=] TESSERA_BODY(Voxel at) {
    if (first.at(size.offset(at)) > 0) return true;
    const Float3 place = to_second(at);
    return to_second.is_inside(place) && second.at(to_second.nearest(place)) > 0;
  });
  return holes_filled(loops, either, across);
}

template <class Loops>
Region<Loops> region_of(Loops& loops, const Problem& problem, const Correspondence& to_second) {
  const Extent size = problem.first.size();
  const auto all_anatomy = anatomy_of(loops, problem, to_second);
  const MaskView anatomy = all_anatomy;
  const bool has_mask = !problem.mask.empty();
  // The outline of a body is only a guess, which may have lost a lung or a faint organ.
  const bool mask_leads = has_mask && problem.first_brain.empty();
  const SampleView mask = has_mask ? loops.upload(problem.mask) : SampleView();
  const SampleView first = loops.upload(problem.first);
  const SampleView second = loops.upload(problem.second);
  const auto all_wanted = where(loops, size, [=] TESSERA_BODY(Voxel at) {
    if (has_mask && !(fabsf(mask.at(size.offset(at))) > 0)) return false;
    return anatomy[at] != 0 || mask_leads;
  });
  const MaskView wanted = all_wanted;

  Region<Loops> region;
  region.compared = where(loops, size, [=] TESSERA_BODY(Voxel at) {
    if ((anatomy[at] == 0 && wanted[at] == 0) || !has_value(first.at(size.offset(at)))) return false;
    const Float3 place = to_second(at);
    return to_second.is_inside(place) && has_value(second.at(to_second.nearest(place)));
  });
  region.wanted = count(loops, wanted);
  region.covered = count(loops, wanted, region.compared);
  // The surface moves and is blurred with what lies outside, and the outermost slices have artefacts of their own.
  const MaskView compared = region.compared;
  const auto inner = where(loops, size, [=] TESSERA_BODY(Voxel at) {
    bool on_edge = false;
    for (int axis = 0; axis < 3; ++axis)
      on_edge = on_edge || (size[axis] > 8 && (at[axis] == 0 || at[axis] + 1 == size[axis]));
    return compared[at] != 0 && !on_edge;
  });
  const double depth_mm = problem.first_brain.empty() ? 3 : 6;
  region.searched = both(loops, eroded(loops, inner, problem.first.geometry().spacing(), depth_mm), wanted);
  return region;
}

}  // namespace tessera::visits
