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

/// One voxel of `filter_axis` on a GPU.
template <AxisFilter Filter>
struct AxisTaps {
  /// So many pairs are loaded before any is needed.
  static constexpr int at_once = 4;
  VolumeView<float> values, entries;
  int axis;

  TESSERA_BODY float operator()(Voxel at) const {
    const std::int64_t stride = values.size.stride(axis);
    const int before = at[axis];
    const int after = values.size[axis] - 1 - before;
    const float* earlier = &values[at];
    const float* later = earlier;
    float result = Filter == AxisFilter::convolution ? *entries.data * *earlier : *entries.data + *earlier;
    const auto take = [&](int i) {
      earlier -= i <= before ? stride : 0;
      later += i <= after ? stride : 0;
      result = Filter == AxisFilter::convolution ? result + entries.data[i] * (*earlier + *later)
                                                 : smaller(result, entries.data[i] + smaller(*earlier, *later));
    };
    int next = 1;
    for (; next + at_once <= entries.size.x; next += at_once) {
      if (Filter == AxisFilter::min_plus && entries.data[next] >= result) return result;
      for (int i = 0; i < at_once; ++i) take(next + i);
    }
    for (; next < entries.size.x; ++next) take(next);
    return result;
  }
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
  if (filter == AxisFilter::convolution)
    return generate<float>(loops, size, AxisTaps<AxisFilter::convolution>{values, entries, axis});
  return generate<float>(loops, size, AxisTaps<AxisFilter::min_plus>{values, entries, axis});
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
