// The points of the reference at which frames are compared with it, and the sums that a step is worked out from.
#pragma once

#include <vector>

#include "core/image/image.hpp"
#include "core/methods/registration/field.hpp"

namespace tessera::motion {

using registration::Float3;
using registration::FloatAffine;

/// The reference's range of values is cut into this many bins, over each of which a frame's values are taken to be
/// linear in it.
constexpr int bins = 10;
/// Three shifts, and three turns.
constexpr int freedoms = 6;
/// A turn counts as the arc that it makes at this distance from the centre (Power et al. 2012).
constexpr double turn_radius = 50;

struct Probe {
  Float3 index;              ///< Between voxels, since interpolation would otherwise favour some shifts.
  float fraction = 0;        ///< Of the reference's value within its bin.
  float weight = 0;          ///< Less than 1 at the edge.
  float slopes[freedoms]{};  ///< Of that fraction.
};

/// Probes of one bin, which one thread adds up.
struct ProbeRun {
  int first = 0, count = 0, bin = 0;
};

/// The reference at one resolution.
struct Probes {
  std::vector<Probe> points;
  std::vector<ProbeRun> runs;  ///< By rising bin.
};

/// A frame's values at both ends of each bin, and the spread of its residuals there.
struct Contrast {
  float values[bins + 1]{};
  float spreads[bins + 1]{};  ///< All 0 while they are not known.
};

/// What a device needs of a frame for one pass.
struct Trial {
  int frame = 0;    ///< Within its batch.
  FloatAffine map;  ///< Between indices.
  Contrast contrast;
};

/// Over the probes of one bin that lie in a frame. `low` and `high` are the shares of the bin's two ends.
struct Sums {
  // With robust weights.
  float hessian[freedoms * (freedoms + 1) / 2]{};
  float gradient[freedoms]{};
  float low_low = 0, low_high = 0, high_high = 0, low_value = 0, high_value = 0;
  // Without.
  float low = 0, high = 0, low_residual = 0, high_residual = 0, value = 0, value_square = 0, residual_square = 0;
};

constexpr int floats_in_sums = sizeof(Sums) / sizeof(float);

/// Falls from 1 to 0 over the last voxel, so that the cost stays continuous when a probe leaves the grid.
TESSERA_HD float edge_weight(Float3 index, Extent size) {
  float weight = 1;
  for (int axis = 0; axis < 3; ++axis) {
    if (size[axis] > 1)
      weight = smaller(weight, smaller(index[axis], static_cast<float>(size[axis] - 1) - index[axis]));
  }
  return larger(weight, 0);
}

TESSERA_HD Sums sums_of(const Probe* probes, ProbeRun run, const Trial& trial, registration::Volume frame) {
  const float* values = trial.contrast.values + run.bin;
  const float* spreads = trial.contrast.spreads + run.bin;
  Sums sums;
  for (const Probe* probe = probes + run.first; probe != probes + run.first + run.count; ++probe) {
    const Float3 index = trial.map(probe->index);
    const float inside = probe->weight * edge_weight(index, frame.size);
    const float value = frame.sample(index);
    if (inside == 0 || !has_value(value)) continue;
    const float high = probe->fraction;
    const float low = 1 - high;
    const float residual = value - (low * values[0] + high * values[1]);
    const float spread = low * spreads[0] + high * spreads[1];
    const float weight = spread > 0 ? inside / (spread * spread + residual * residual / 2) : inside;
    int entry = 0;
    TESSERA_UNROLL
    for (int i = 0; i < freedoms; ++i) {
      const float weighted = weight * probe->slopes[i];
      sums.gradient[i] += weighted * residual;
      TESSERA_UNROLL
      for (int j = 0; j <= i; ++j) sums.hessian[entry + j] += weighted * probe->slopes[j];
      entry += i + 1;
    }
    sums.low_low += weight * low * low;
    sums.low_high += weight * low * high;
    sums.high_high += weight * high * high;
    sums.low_value += weight * low * value;
    sums.high_value += weight * high * value;
    sums.low += inside * low;
    sums.high += inside * high;
    sums.low_residual += inside * low * fabsf(residual);
    sums.high_residual += inside * high * fabsf(residual);
    sums.value += inside * value;
    sums.value_square += inside * value * value;
    sums.residual_square += inside * residual * residual;
  }
  return sums;
}

/// One resolution of the frames.
struct Grid {
  Extent size;
  Voxel shrink;  ///< The series' voxels in one of these.
  Affine to_world;
};

/// From coarse to fine; the last is the series' own.
std::vector<Grid> grids_for(const Image& series);

/// The middle of the voxels that are not background, in the world. Values run from 0 to about 1.
Vec3 centre_of_body(registration::Volume reference, const Grid& grid);
/// Spread evenly over those voxels and their neighbours. Turns are about `centre`.
Probes probes_of(registration::Volume reference, const Grid& grid, Vec3 centre, bool finest);

/// `values` has the same voxels of each frame in a row. Gives the frame of highest median correlation with the others.
int best_reference(std::vector<float> values, int frames);

}  // namespace tessera::motion
