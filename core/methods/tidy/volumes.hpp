// The steps of `Steps`. Each label is worked on in a box of its own.
#pragma once

#include "core/compute/morphology.hpp"
#include "core/labels/device_runs.hpp"
#include "core/methods/tidy/tidy.hpp"

namespace tessera::tidy {

using namespace compute;

/// The box around some runs with all that lies within `distance` of them, and one voxel more.
inline Box box_within(const Runs& runs, const Lattice& lattice, double distance) {
  Voxel margin;
  for (int axis = 0; axis < 3; ++axis)
    margin[axis] = 1 + static_cast<int>(std::min<double>(distance / lattice.sides[axis], lattice.size[axis]));
  return widened(box_around(runs, lattice.size), margin, lattice.size);
}

inline Box box_within(const RunsByLabel& shapes, const Lattice& lattice, double distance) {
  Box box;
  for (const auto& [label, runs] : shapes) box = joined(box, box_within(runs, lattice, distance));
  return box;
}

/// Which label has the best score so far, for each voxel of a box.
struct Contest {
  Box box;
  VolumeView<Label> winners;
  VolumeView<float> best;  ///< It counts only where there is a winner.

  TESSERA_HD void enter(Voxel at, Label label, float score) const {
    const Voxel inner = box.inner(at);
    if (winners[inner] != 0 && score <= best[inner]) return;
    winners[inner] = label;
    best[inner] = score;
  }
};

template <class Loops>
RunsByLabel grown(const RunsByLabel& shapes, const Lattice& lattice, double distance, Context& context) {
  Loops loops(context);
  const Box all = box_within(shapes, lattice, distance);
  Loops::require(21 * all.size.count(), 0);
  auto winners = zeros<Label>(loops, all.size);
  const Volume<Loops, float> best(all.size);
  const Contest contest{all, winners, best};
  const float limit = squared_limit(distance);
  for (const auto& shape : shapes) {
    const Label label = shape.first;
    const Box box = box_within(shape.second, lattice, distance);
    const auto all_squares = squared_distances(loops, ones_on<std::uint8_t>(loops, shape.second, box, lattice.size),
                                               true, lattice.sides, distance);
    const VolumeView<float> squares = all_squares;
    loops.each(box.size, [=] TESSERA_BODY(Voxel at) {
      if (squares[at] <= limit) contest.enter(box.outer(at), label, -squares[at]);
    });
  }
  return shapes_from(loops, std::move(winners), all.corner, lattice.size);
}

template <class Loops>
RunsByLabel shrunk(const RunsByLabel& shapes, const Lattice& lattice, double distance, Context& context) {
  Loops loops(context);
  RunsByLabel result;
  for (const auto& [label, runs] : shapes) {
    const Box box = box_within(runs, lattice, 0);
    Loops::require(11 * box.size.count(), 0);
    auto left = eroded(loops, ones_on<std::uint8_t>(loops, runs, box, lattice.size), lattice.sides, distance);
    result[label] = std::move(shapes_from(loops, std::move(left), box.corner, lattice.size)[1]);
  }
  return result;
}

template <class Loops>
RunsByLabel smoothed(const RunsByLabel& shapes, const Lattice& lattice, double sigma, Context& context) {
  Loops loops(context);
  const Box all = box_within(shapes, lattice, 3 * sigma);
  Loops::require(24 * all.size.count(), 0);
  auto winners = zeros<Label>(loops, all.size);
  const Volume<Loops, float> best(all.size);
  const auto all_totals = zeros<float>(loops, all.size);
  const Contest contest{all, winners, best};
  const VolumeView<float> totals = all_totals;
  const Vec3 in_voxels{sigma / lattice.sides.x, sigma / lattice.sides.y, sigma / lattice.sides.z};
  for (const auto& shape : shapes) {
    const Label label = shape.first;
    const Box box = box_within(shape.second, lattice, 3 * sigma);
    const auto all_shares = blurred(loops, ones_on<float>(loops, shape.second, box, lattice.size), in_voxels);
    const VolumeView<float> shares = all_shares;
    loops.each(box.size, [=] TESSERA_BODY(Voxel at) {
      if (shares[at] == 0) return;
      contest.enter(box.outer(at), label, shares[at]);
      totals[all.inner(box.outer(at))] += shares[at];
    });
  }
  loops.each(all.size,
             [=] TESSERA_BODY(Voxel at) { contest.winners[at] = totals[at] < 0.5F ? 0 : contest.winners[at]; });
  return shapes_from(loops, std::move(winners), all.corner, lattice.size);
}

/// For each drawn slice, how far each voxel lies inside its outline; outside it that is negative.
template <class Loops>
Volume<Loops, float> depths_in_slices(Loops& loops, MaskView label, const Gaps& gaps, Vec3 sides) {
  const int axis = gaps.axis;
  const auto drawn_list = copy_of(loops, gaps.drawn);
  const int* drawn = drawn_list.data;
  Extent size = label.size;
  size[axis] = drawn_list.size.x;
  const auto slices = where(loops, size, [=] TESSERA_BODY(Voxel at) {
    at[axis] = drawn[at[axis]];
    return label[at] != 0;
  });
  const double reach = length({label.size.x * sides.x, label.size.y * sides.y, label.size.z * sides.z});
  sides[axis] = HUGE_VAL;
  const auto all_inward = squared_distances(loops, slices, false, sides, reach);
  const auto all_outward = squared_distances(loops, slices, true, sides, reach);
  const VolumeView<float> inward = all_inward;
  const VolumeView<float> outward = all_outward;
  // The outline runs half a voxel from the centres beside it.
  const auto half = static_cast<float>(std::min({sides.x, sides.y, sides.z}) / 2);
  const auto most = static_cast<float>(reach);
  return generate<float>(loops, size, [=] TESSERA_BODY(Voxel at) {
    return inward[at] > 0 ? smaller(square_root(inward[at]), most) - half : half - square_root(outward[at]);
  });
}

TESSERA_HD bool is_inside(const Blend& blend, VolumeView<float> depths, int axis, Voxel at) {
  const auto depth = [&](int i) {
    const Voxel shift = i < 2 ? blend.shift_before : blend.shift_after;
    Voxel there{at.x + shift.x, at.y + shift.y, at.z + shift.z};
    there[axis] = blend.key[i];
    return depths.size.contains(there) ? depths[there] : -SampleView::largest;
  };
  const float before = depth(1);
  const float after = depth(2);
  // The spline may not swing beyond what the nearest two slices agree on.
  if ((before > 0) == (after > 0)) return before > 0;
  return blend.weight[0] * depth(0) + blend.weight[1] * before + blend.weight[2] * after + blend.weight[3] * depth(3) >
         0;
}

template <class Loops>
Runs between(const Runs& runs, const Gaps& gaps, const Lattice& lattice, Context& context) {
  Loops loops(context);
  Loops::require(19 * gaps.box.size.count(), 0);
  const auto all_depths =
      depths_in_slices(loops, ones_on<std::uint8_t>(loops, runs, gaps.box, lattice.size), gaps, lattice.sides);
  const auto blend_list = copy_of(loops, gaps.blends);
  const VolumeView<float> depths = all_depths;
  const Blend* blends = blend_list.data;
  const int axis = gaps.axis;
  auto filled = where(loops, gaps.box.size, [=] TESSERA_BODY(Voxel at) {
    return blends[at[axis]].key[0] >= 0 && is_inside(blends[at[axis]], depths, axis, at);
  });
  return std::move(shapes_from(loops, std::move(filled), gaps.box.corner, lattice.size)[1]);
}

/// The steps for the device of `Loops`.
template <class Loops>
Steps steps_on() {
  return {grown<Loops>, shrunk<Loops>, smoothed<Loops>, between<Loops>};
}

}  // namespace tessera::tidy
