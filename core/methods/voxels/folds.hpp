// Passes along one axis, of which blurs and distance transforms are made.
#pragma once

#include "core/methods/voxels/volume.hpp"

namespace tessera::voxels {

class CpuLoops;

/// How a value and its entry of a table go into a result.
enum class Fold : std::uint8_t {
  weighted_sum,  ///< Their product is added.
  least_sum,     ///< The least of their sums counts. The table must rise, and no value be negative.
};

/// Folds the voxels that lie up to `table.size() - 1` before and after each one along an axis, each with the entry for
/// its distance. The last voxel of a line stands for all beyond it.
template <class Loops>
Volume<Loops, float> folded_along(Loops& loops, Cells<float> values, int axis, Fold fold,
                                  const std::vector<float>& table) {
  const auto all_entries = copy_of(loops, table);
  const Cells<float> entries = all_entries;
  const Extent size = values.size;
  const std::int64_t stride = size.stride(axis);
  return made<float>(loops, size, [=] TESSERA_BODY(Voxel at) {
    const float* here = &values[at];
    const int before = at[axis];
    const int after = size[axis] - 1 - before;
    float result = fold == Fold::weighted_sum ? *entries.data * *here : *entries.data + *here;
    for (int i = 1; i < entries.size.x; ++i) {
      const float entry = entries.data[i];
      if (fold == Fold::least_sum && entry >= result) break;
      const float a = here[-(i < before ? i : before) * stride];
      const float b = here[(i < after ? i : after) * stride];
      result = fold == Fold::weighted_sum ? result + entry * (a + b) : smaller(result, entry + smaller(a, b));
    }
    return result;
  });
}

/// The same bit for bit, a row at a time in vector instructions.
Volume<CpuLoops, float> folded_along(CpuLoops& loops, Cells<float> values, int axis, Fold fold,
                                     const std::vector<float>& table);

/// Half a Gaussian, out to three deviations, whose whole sums to 1.
std::vector<float> half_gaussian(double sigma);

/// Blurs by a Gaussian with this deviation in voxels along each axis.
template <class Loops>
Volume<Loops, float> blurred(Loops& loops, Volume<Loops, float> values, Vec3 sigma) {
  for (int axis = 0; axis < 3; ++axis) {
    if (values.size[axis] > 1)
      values = folded_along(loops, values, axis, Fold::weighted_sum, half_gaussian(sigma[axis]));
  }
  return values;
}

}  // namespace tessera::voxels
