// Optical flow for many pairs of frames at once, written once for either device.
#pragma once

#include "core/compute/convolution.hpp"
#include "core/methods/registration/field.hpp"

namespace tessera::track {

// The host's compiler would otherwise call these small functions from the hot loops, at twice the cost.
#ifdef __CUDACC__
#define TESSERA_INLINED
#else
#define TESSERA_INLINED __attribute__((always_inline))
#endif

using registration::Float3;
using registration::position_of;

/// A place between the voxels of a grid, found once for all the grids that are interpolated linearly there. Beyond the
/// edge it is at the edge.
struct Between {
  int corner = 0;
  Voxel next;  ///< The offsets to the other corners.
  Float3 share;

  /// Unless it is `through_plane`, z must be whole.
  TESSERA_INLINED TESSERA_HD Between(Float3 place, Extent size, bool through_plane) {
    locate(place.x, size.x, 1, next.x, share.x);
    locate(place.y, size.y, size.x, next.y, share.y);
    if (through_plane) {
      locate(place.z, size.z, size.x * size.y, next.z, share.z);
    } else {
      corner += static_cast<int>(place.z) * size.x * size.y;
    }
  }

  TESSERA_INLINED TESSERA_HD float in(const float* grid) const {
    const float near = in_slice(grid + corner);
    return next.z == 0 ? near : mix(near, in_slice(grid + corner + next.z), share.z);
  }

 private:
  TESSERA_HD static float mix(float a, float b, float part) { return a + (b - a) * part; }
  TESSERA_HD float in_slice(const float* at) const {
    return mix(mix(at[0], at[next.x], share.x), mix(at[next.y], at[next.y + next.x], share.x), share.y);
  }
  TESSERA_HD void locate(float place, int count, int stride, int& step, float& part) {
    place = smaller(larger(0, place), static_cast<float>(count - 1));
    const int whole = static_cast<int>(place);
    corner += whole * stride;
    step = whole + 1 < count ? stride : 0;
    part = place - static_cast<float>(whole);
  }
};

/// Grids of one size that follow one another along z: frames, or the components of their vectors.
struct StackView {
  float* data = nullptr;
  Extent size;  ///< Of one.
  int count = 0;
  bool through_plane = false;  ///< Otherwise each slice stands alone, and vectors have two components.

  TESSERA_HD Extent tall() const { return {size.x, size.y, size.z * count}; }
  TESSERA_HD int components() const { return through_plane ? 3 : 2; }
  TESSERA_HD float* grid(int index) const { return data + index * size.count(); }
  TESSERA_HD float& at(int index, Voxel voxel) const { return grid(index)[size.offset(voxel)]; }
  /// A voxel of the tall grid as one of the grid `index`.
  TESSERA_HD Voxel split(Voxel at, int& index) const {
    index = at.z / size.z;
    return {at.x, at.y, at.z - index * size.z};
  }

  TESSERA_INLINED TESSERA_HD Between between(Float3 place) const { return {place, size, through_plane}; }
  TESSERA_INLINED TESSERA_HD float sample(int index, Float3 place) const { return between(place).in(grid(index)); }
  /// Central differences, and one-sided ones at the edges.
  TESSERA_HD float slope(int index, Voxel voxel, int axis) const {
    const int before = voxel[axis] > 0 ? 1 : 0;
    const int after = voxel[axis] + 1 < size[axis] ? 1 : 0;
    const float* here = &at(index, voxel);
    return (here[after * size.stride(axis)] - here[-before * size.stride(axis)]) * (before + after == 2 ? 0.5F : 1.0F);
  }

  // For a stack of vector fields, in voxels.
  TESSERA_HD Float3 vector(int field, Voxel voxel) const {
    const int first = field * components();
    return {at(first, voxel), at(first + 1, voxel), through_plane ? at(first + 2, voxel) : 0};
  }
  TESSERA_INLINED TESSERA_HD Float3 sample_vector(int field, Float3 place) const {
    const int first = field * components();
    const Between at = between(place);
    return {at.in(grid(first)), at.in(grid(first + 1)), through_plane ? at.in(grid(first + 2)) : 0};
  }
  TESSERA_HD void set_vector(int field, Voxel voxel, Float3 value) const {
    for (int axis = 0; axis < components(); ++axis) at(field * components() + axis, voxel) = value[axis];
  }
};

/// A view with its memory.
template <class Loops>
struct Stack : StackView {
  compute::Volume<Loops, float> volume;

  Stack() = default;
  Stack(Extent extent, int grids, bool is_through_plane)
      : StackView{nullptr, extent, grids, is_through_plane}, volume(tall()) {
    data = volume.data;
  }
};

/// Each grid by a Gaussian whose deviation is in voxels of the first axis. `sides` are the voxels' relative to that.
template <class Loops>
Stack<Loops> blurred(Loops& loops, StackView values, double sigma, Float3 sides) {
  const Extent size = values.size;
  const std::array<Extent, 3> shapes{values.tall(), values.tall(), Extent{size.x * size.y, size.z, values.count}};
  Stack<Loops> result;
  static_cast<StackView&>(result) = values;
  for (int axis = 0; axis < values.components(); ++axis) {
    result.volume =
        compute::filter_axis(loops, {result.data, shapes.at(axis)}, std::min(axis, 1), compute::AxisFilter::convolution,
                             compute::half_gaussian<float>(sigma / sides[axis]));
    result.data = result.volume.data;
  }
  return result;
}

/// The frames of a cine at one resolution.
template <class Loops>
struct Level {
  Stack<Loops> frames;
  Float3 sides{1, 1, 1};   ///< Of its voxels, relative to the first.
  Float3 shrink{1, 1, 1};  ///< The voxels of the next finer level in one of these.
};

template <class Loops>
Level<Loops> halved(Loops& loops, const Level<Loops>& fine) {
  const Stack<Loops> all_smooth = blurred(loops, fine.frames, 1, fine.sides);
  const StackView smooth = all_smooth;
  // Thick slices wait until the pixels have caught up.
  const int deep = smooth.through_plane && smooth.size.z >= 8 && fine.sides.z < 1.5F ? 2 : 1;
  const Extent size{ceil_div(smooth.size.x, 2), ceil_div(smooth.size.y, 2), ceil_div(smooth.size.z, deep)};
  const auto shrink_z = static_cast<float>(deep);
  Level<Loops> level{
      {size, smooth.count, smooth.through_plane}, {1, fine.sides.y, fine.sides.z * shrink_z / 2}, {2, 2, shrink_z}};
  const StackView coarse = level.frames;
  loops.each(coarse.tall(), [=] TESSERA_BODY(Voxel tall) {
    int frame = 0;
    const Voxel at = coarse.split(tall, frame);
    coarse.at(frame, at) = smooth.at(frame, {2 * at.x, 2 * at.y, deep * at.z});
  });
  return level;
}

/// A frame, and the one that it is registered to.
struct Pair {
  int fixed = 0, moving = 0;
};

/// Vector fields of a coarser level on the voxels of a finer.
template <class Loops>
Stack<Loops> refined(Loops& loops, StackView coarse, Float3 shrink, Extent size) {
  Stack<Loops> all_fine(size, coarse.count, coarse.through_plane);
  const StackView fine = all_fine;
  const Float3 to_coarse{1 / shrink.x, 1 / shrink.y, 1 / shrink.z};
  loops.each({size.x, size.y, size.z * fine.count / fine.components()}, [=] TESSERA_BODY(Voxel tall) {
    int field = 0;
    const Voxel at = fine.split(tall, field);
    fine.set_vector(field, at, coarse.sample_vector(field, position_of(at) * to_coarse) * shrink);
  });
  return all_fine;
}

/// What drives each pair's flow, as sums over a window: the force along each axis, and then its normaliser.
template <class Loops>
Stack<Loops> forces(Loops& loops, const Level<Loops>& level, const Pair* pairs, StackView flows) {
  // In voxels. A difference that is as wide as `shading` is one of brightness, and no motion.
  constexpr double window = 3;
  constexpr double shading = 6;
  const StackView frames = level.frames;
  const int components = frames.components();
  const int count = flows.count / components;
  const Stack<Loops> all_warped(frames.size, count, frames.through_plane);
  const Stack<Loops> all_differences(frames.size, count, frames.through_plane);
  const StackView warped = all_warped;
  const StackView differences = all_differences;
  loops.each(
      warped.tall(),
      [=] TESSERA_BODY(Voxel tall) {
        int pair = 0;
        const Voxel at = warped.split(tall, pair);
        const float value = frames.sample(pairs[pair].moving, position_of(at) + flows.vector(pair, at));
        warped.at(pair, at) = value;
        differences.at(pair, at) = frames.at(pairs[pair].fixed, at) - value;
      },
      4);
  const Stack<Loops> all_offsets = blurred(loops, differences, shading, level.sides);
  const Stack<Loops> all_terms(frames.size, count * (components + 1), frames.through_plane);
  const StackView offsets = all_offsets;
  const StackView terms = all_terms;
  const Float3 per_square{1, 1 / (level.sides.y * level.sides.y), 1 / (level.sides.z * level.sides.z)};
  loops.each(
      warped.tall(),
      [=] TESSERA_BODY(Voxel tall) {
        int pair = 0;
        const Voxel at = warped.split(tall, pair);
        const float difference = differences.at(pair, at) - offsets.at(pair, at);
        // The square of the difference keeps steps short where the frames disagree.
        float normaliser = 0.15F * difference * difference;
        TESSERA_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
          if (axis == components) break;
          const float slope = (frames.slope(pairs[pair].fixed, at, axis) + warped.slope(pair, at, axis)) / 2;
          terms.at(pair * (components + 1) + axis, at) = slope * per_square[axis] * difference;
          normaliser += slope * slope * per_square[axis];
        }
        terms.at(pair * (components + 1) + components, at) = normaliser;
      },
      4);
  return blurred(loops, terms, window, level.sides);
}

/// The flows after one more step.
template <class Loops>
Stack<Loops> stepped(Loops& loops, StackView flows, StackView sums) {
  Stack<Loops> all_next(flows.size, flows.count, flows.through_plane);
  const StackView next = all_next;
  const int components = flows.components();
  const Extent size = flows.size;
  loops.each(
      {size.x, size.y, size.z * flows.count / components},
      [=] TESSERA_BODY(Voxel tall) {
        int pair = 0;
        const Voxel at = flows.split(tall, pair);
        const int first = pair * (components + 1);
        // Slopes under 3% of the range of values for each voxel count as noise.
        const float scale = 1 / (sums.at(first + components, at) + 1e-3F);
        const Float3 step =
            Float3{sums.at(first, at), sums.at(first + 1, at), flows.through_plane ? sums.at(first + 2, at) : 0} *
            scale;
        next.set_vector(pair, at, step + flows.sample_vector(pair, position_of(at) + step));
      },
      4);
  return all_next;
}

/// For each pair a field such that a voxel of the fixed frame plus its vector is the place in the moving one. `levels`
/// run from fine to coarse, and hold values from 0 to about 1.
template <class Loops>
Stack<Loops> flows_of(Loops& loops, const std::vector<Level<Loops>>& levels, const std::vector<Pair>& pairs) {
  const auto on_device = compute::copy_of(loops, pairs);
  const StackView coarsest = levels.back().frames;
  Stack<Loops> flows(coarsest.size, static_cast<int>(pairs.size()) * coarsest.components(), coarsest.through_plane);
  loops.clear(flows.volume.array);
  for (auto level = levels.rbegin(); level != levels.rend(); ++level) {
    if (level != levels.rbegin()) flows = refined(loops, flows, (level - 1)->shrink, level->frames.size);
    // Most of the way is made where steps are cheap.
    const int steps = level + 1 == levels.rend() && levels.size() > 1 ? 4 : 8;
    for (int step = 0; step < steps; ++step)
      flows = stepped(loops, flows, forces(loops, *level, on_device.data, flows));
  }
  return flows;
}

}  // namespace tessera::track
