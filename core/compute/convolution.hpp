// Convolution and its min-plus twin along one axis, of which blurs and distance transforms are made.
#pragma once

#include "core/compute/gaussian.hpp"
#include "core/compute/vec3.hpp"
#include "core/compute/volume.hpp"

namespace tessera::compute {

class HostLoops;

/// How a value and its entry of a table go into a result.
enum class AxisFilter : std::uint8_t {
  convolution,  ///< Their product is added.
  min_plus,     ///< The least of their sums counts. The table must rise, and no value be negative.
};

/// Combines the voxels that lie up to `table.size() - 1` before and after each one along an axis, each with the entry
/// for its distance. The last voxel of a line stands for all beyond it.
template <class Loops>
  requires(!Loops::on_host)
Volume<Loops, float> filter_axis(Loops& loops, VolumeView<float> values, int axis, AxisFilter filter,
                                 const std::vector<float>& table) {
  const auto all_entries = copy_of(loops, table);
  const VolumeView<float> entries = all_entries;
  const Extent size = values.size;
  const std::int64_t stride = size.stride(axis);
  return generate<float>(loops, size, [=] TESSERA_BODY(Voxel at) {
    const float* here = &values[at];
    const int before = at[axis];
    const int after = size[axis] - 1 - before;
    float result = filter == AxisFilter::convolution ? *entries.data * *here : *entries.data + *here;
    for (int i = 1; i < entries.size.x; ++i) {
      const float entry = entries.data[i];
      if (filter == AxisFilter::min_plus && entry >= result) break;
      const float a = here[-(i < before ? i : before) * stride];
      const float b = here[(i < after ? i : after) * stride];
      result = filter == AxisFilter::convolution ? result + entry * (a + b) : smaller(result, entry + smaller(a, b));
    }
    return result;
  });
}

/// The same bit for bit on the host, a row at a time in vector instructions.
void filter_rows(const HostLoops& loops, VolumeView<float> values, int axis, AxisFilter filter,
                 const std::vector<float>& table, VolumeView<float> result);

template <class Loops>
  requires(Loops::on_host)
Volume<Loops, float> filter_axis(Loops& loops, VolumeView<float> values, int axis, AxisFilter filter,
                                 const std::vector<float>& table) {
  Volume<Loops, float> result(values.size);
  filter_rows(loops, values, axis, filter, table, result);
  return result;
}

/// Blurs by a Gaussian with this deviation in voxels along each axis.
template <class Loops>
Volume<Loops, float> blurred(Loops& loops, Volume<Loops, float> values, Vec3 sigma) {
  for (int axis = 0; axis < 3; ++axis) {
    if (values.size[axis] > 1)
      values = filter_axis(loops, values, axis, AxisFilter::convolution, half_gaussian<float>(sigma[axis]));
  }
  return values;
}

}  // namespace tessera::compute
