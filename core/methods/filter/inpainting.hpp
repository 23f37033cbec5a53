// Fills no-data by harmonic interpolation, solved from coarse to fine (pull-push, Gortler et al. 1996).
#pragma once

#include <vector>

#include "core/base/scalar.hpp"
#include "core/compute/vec3.hpp"
#include "core/compute/volume.hpp"

namespace tessera::filter {

/// Each voxel is the mean of those of its eight children that have a value.
template <class Loops>
compute::Volume<Loops, float> halved(Loops& loops, compute::VolumeView<float> fine) {
  const Extent size{ceil_div(fine.size.x, 2), ceil_div(fine.size.y, 2), ceil_div(fine.size.z, 2)};
  return compute::generate<float>(loops, size, [=] TESSERA_BODY(Voxel at) {
    float sum = 0;
    float count = 0;
    for (int child = 0; child < 8; ++child) {
      const Voxel from{2 * at.x + (child & 1), 2 * at.y + (child >> 1 & 1), 2 * at.z + (child >> 2)};
      if (!fine.size.contains(from) || !has_value(fine[from])) continue;
      sum += fine[from];
      count += 1;
    }
    return count > 0 ? sum / count : no_value;
  });
}

/// Half of a red-black sweep: gaps of one colour move towards the weighted mean of their neighbours, and a little past.
struct Relaxation {
  static constexpr float overshoot = 1.4F;
  compute::VolumeView<float> values;
  compute::MaskView gaps;
  float weights[3];
  int colour;

  TESSERA_BODY void operator()(Voxel at) const {
    if (gaps[at] == 0 || (at.x + at.y + at.z) % 2 != colour) return;
    float sum = 0;
    float total = 0;
    for (int axis = 0; axis < 3; ++axis) {
      for (int side = -1; side <= 1; side += 2) {
        Voxel next = at;
        next[axis] += side;
        if (!values.size.contains(next)) continue;
        sum += weights[axis] * values[next];
        total += weights[axis];
      }
    }
    values[at] += overshoot * (sum / total - values[at]);
  }
};

template <class Loops>
void fill_from_coarser(Loops& loops, compute::VolumeView<float> fine, compute::VolumeView<float> coarse, Vec3 spacing) {
  constexpr int sweeps = 10;
  const auto gaps = compute::where(loops, fine.size, [=] TESSERA_BODY(Voxel at) {
    const bool missing = !has_value(fine[at]);
    if (missing) fine[at] = coarse[{at.x / 2, at.y / 2, at.z / 2}];
    return missing;
  });
  Relaxation relax{fine, gaps, {}, 0};
  for (int axis = 0; axis < 3; ++axis) relax.weights[axis] = static_cast<float>(std::pow(spacing.x / spacing[axis], 2));
  for (int half = 0; half < 2 * sweeps; ++half) {
    relax.colour = half % 2;
    loops.each(fine.size, relax);
  }
}

/// Gives every voxel without a value one, and leaves the others as they are. Some voxel must have a value.
template <class Loops>
void inpaint(Loops& loops, compute::VolumeView<float> values, Vec3 spacing) {
  std::vector<compute::Volume<Loops, float>> coarser;
  std::vector<compute::VolumeView<float>> levels{values};
  while (levels.back().size.count() > 1) {
    coarser.push_back(halved(loops, levels.back()));
    levels.push_back(coarser.back());
  }
  for (std::size_t level = levels.size() - 1; level > 0; --level)
    fill_from_coarser(loops, levels[level - 1], levels[level], spacing);
}

}  // namespace tessera::filter
