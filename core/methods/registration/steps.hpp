#pragma once

// What each pass does at one voxel or node. Both devices run these with the same operations in the same order.

#include "core/compute/band_matrix.hpp"
#include "core/compute/sample.hpp"
#include "core/methods/registration/field.hpp"
#include "core/methods/registration/metric.hpp"

namespace tessera::registration {

/// To 0..1, with 0 where there is no value.
struct Normalise {
  SampleView image;
  float low, gain;
  Volume out;

  TESSERA_HD void operator()(Voxel at) const {
    out[at] = smaller(1, larger(0, (image.at(out.size.offset(at)) - low) * gain));
  }
};

/// 1 where the fixed image counts.
struct ValidMask {
  SampleView image, mask;
  Volume out;

  TESSERA_HD void operator()(Voxel at) const {
    const std::int64_t voxel = out.size.offset(at);
    out[at] = has_value(image.at(voxel)) && (!mask.data || fabsf(mask.at(voxel)) > 0) ? 1 : 0;
  }
};

struct Copy {
  Volume from, to;

  TESSERA_HD void operator()(Voxel at) const { to[at] = from[at]; }
};

/// One axis of a filter, over `components` volumes that follow one another.
struct Sweep {
  compute::Taps taps;
  const float* from;
  float* to;
  Extent size;  ///< Of an input volume.
  int axis, outputs, components;

  /// Of all output volumes together.
  TESSERA_HD Extent extent() const {
    return {axis == 0 ? outputs : size.x, axis == 1 ? outputs : size.y, slices() * components};
  }
  TESSERA_HD int slices() const { return axis == 2 ? outputs : size.z; }
  TESSERA_HD int output(Voxel at) const { return axis == 2 ? at.z % outputs : at[axis]; }
  /// The start of the input line that an output is made from.
  TESSERA_HD const float* line(Voxel at) const {
    return from + size.offset({axis == 0 ? 0 : at.x, axis == 1 ? 0 : at.y, axis == 2 ? at.z / outputs * size.z : at.z});
  }
  TESSERA_HD void operator()(Voxel at) const {
    to[extent().offset(at)] = taps.apply(output(at), line(at), size.stride(axis));
  }
};

/// From the fixed image's voxels to the moving image's.
struct Mapping {
  Field displacement;  ///< It may have no data, for a map that is only linear.
  FloatAffine to_moving;

  TESSERA_HD Float3 operator()(Voxel at) const {
    return moved(position_of(at), displacement.data ? displacement[at] * displacement.per_length : Float3());
  }
  TESSERA_HD Float3 moved(Float3 position, Float3 in_voxels) const { return to_moving(position + in_voxels); }
};

/// How far inside the outer voxel centres a position is.
TESSERA_HD float depth_inside(Extent size, Float3 index) {
  const auto along = [&](int axis) { return smaller(index[axis], static_cast<float>(size[axis] - 1) - index[axis]); };
  return smaller(smaller(along(0), along(1)), along(2));
}

struct Warp {
  Mapping mapping;
  Volume fixed, cover, moving, moving_cover, warped, weights;

  /// Voxels fade out as they leave the moving image. Counting them as black would draw a false edge along a crop.
  TESSERA_HD static float weight_inside(Extent size, Float3 index) {
    return smaller(1, larger(0, 1 + depth_inside(size, index)));
  }
  /// Likewise near its gaps, whose zeros darken the interpolated values.
  TESSERA_HD static float weight_near_gaps(float covered) { return larger(0, 4 * covered - 3); }

  TESSERA_HD Pair operator()(Voxel at) const {
    const Float3 index = mapping(at);
    float weight = weight_inside(moving.size, index) * (cover.data ? cover[at] : 1);
    if (moving_cover.data) weight *= weight_near_gaps(moving_cover.sample(index));
    const float value = moving.sample(index);
    warped[at] = value;
    weights[at] = weight;
    return {fixed[at], value, weight};
  }
};

struct ForceAtVoxel {
  Volume fixed, warped, weights;
  Volume slopes;  ///< Of the score in each voxel's intensity. With no data they are looked up in the table.
  const float* table;
  int bins;
  Field force;

  TESSERA_HD float slope_in_table(Voxel at) const { return Bins({fixed[at], warped[at], 0}, bins).read(table); }
  template <bool WithinRow = false>
  TESSERA_HD void pull(Voxel at, float slope) const {
    force.set(at, warped.gradient<WithinRow>(at) * force.per_length * (slope * weights[at]));
  }

  TESSERA_HD void operator()(Voxel at) const { pull(at, slopes.data ? slopes[at] : slope_in_table(at)); }
};

/// The Eulerian rate of the displacement, v + (∇u) v. Returns minus its squared length.
struct Rate {
  Field velocity, displacement, rate;

  TESSERA_HD Two<float> operator()(Voxel at) const {
    const Float3 v = velocity[at];
    const Float3 change = v + Float3{inner(displacement.slope(0, at), v), inner(displacement.slope(1, at), v),
                                     inner(displacement.slope(2, at), v)};
    rate.set(at, change);
    return {-inner(change, change), 0};
  }
};

/// Moves on so that the longest move has the optimizer's step length, and composes the result with the map stored at
/// the last regridding.
struct Advance {
  Field displacement, rate, stored, moved, total;
  const OptimizerState* optimizer;

  TESSERA_HD void operator()(Voxel at) const {
    const float length = optimizer->length;
    const float fastest = sqrtf(larger(1e-30F, -from_sortable_bits(optimizer->fastest[0])));
    const Float3 step = length > 0 ? rate[at] * (length / fastest) : Float3();
    const Float3 u = displacement[at] + step;
    moved.set(at, u);
    total.set(at, u + stored.sample(position_of(at) + u * stored.per_length));
  }
};

/// Takes over the last try. In a regridding it becomes the stored map, and the displacement starts again from nothing.
struct Keep {
  Field moved, tried, displacement, total, stored;
  const OptimizerState* optimizer;

  TESSERA_HD void operator()(Voxel at) const {
    total.set(at, tried[at]);
    displacement.set(at, optimizer->regrid != 0 ? Float3() : moved[at]);
    if (optimizer->regrid != 0) stored.set(at, tried[at]);
  }
};

struct Jacobians {
  Field moved, total;

  TESSERA_HD Two<float> operator()(Voxel at) const { return {moved.jacobian(at), total.jacobian(at)}; }
};

/// The outputs, at full size. Returns the Jacobian.
struct Finish {
  Mapping mapping;
  FloatAffine shift;  ///< From a voxel to the displacement that the linear part alone gives it, in the world.
  FloatAffine turn;   ///< From the field's vectors to the world's.
  float volume_change;
  int components;
  Volume moving, moving_cover, warped, jacobian;
  float* displacement;

  TESSERA_HD Two<float> operator()(Voxel at) const {
    const Float3 index = mapping(at);
    const Float3 vector = shift(position_of(at)) + turn.direction(mapping.displacement[at]);
    const float cover = moving_cover.data ? moving_cover.sample(index) : 1;
    warped[at] = depth_inside(moving.size, index) >= -0.5F && cover >= 0.5F ? moving.sample(index) / cover : no_value;
    for (int axis = 0; axis < components; ++axis)
      displacement[warped.size.offset(at) * components + axis] = vector[axis];
    jacobian[at] = volume_change * mapping.displacement.jacobian(at);
    return {jacobian[at], 0};
  }
};

struct Convert {
  SampleView image;
  Volume out;

  TESSERA_HD void operator()(Voxel at) const {
    const float value = image.at(out.size.offset(at));
    out[at] = has_value(value) ? value : 0;
  }
};

}  // namespace tessera::registration
