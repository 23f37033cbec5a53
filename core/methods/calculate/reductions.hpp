// Reductions of each voxel over the frames, written once for either device.
#pragma once

#include "core/image/device_image.hpp"
#include "core/methods/calculate/calculate.hpp"

namespace tessera::calculate {

/// The values of one voxel through time, each with what it is plotted against.
struct TimeCourse {
  const float *values, *against;
  std::int64_t stride;
  int frames;

  TESSERA_HD float y(int frame) const { return values[frame * stride]; }
  TESSERA_HD float x(int frame) const { return against[frame * stride]; }
  TESSERA_HD bool has(int frame) const { return has_value(y(frame)) && has_value(x(frame)); }

  /// The value of a rank from 0, found bit by bit, since there is no room to sort.
  TESSERA_HD float ranked(int rank) const {
    std::uint32_t found = 0;
    for (std::uint32_t bit = 1U << 31; bit != 0; bit >>= 1) {
      int below = 0;
      for (int frame = 0; frame < frames; ++frame)
        below += has(frame) && sortable_bits(y(frame)) < (found | bit) ? 1 : 0;
      if (below <= rank) found |= bit;
    }
    return from_sortable_bits(found);
  }

  /// By the trapezoid rule.
  TESSERA_HD float integral() const {
    float area = 0;
    for (int frame = 0, before = -1; frame < frames; ++frame) {
      if (!has(frame)) continue;
      if (before >= 0) area += (x(frame) - x(before)) * (y(frame) + y(before)) / 2;
      before = frame;
    }
    return area;
  }

  /// The sum of the products of both deviations from their means, over that of the squares of the second's; or for a
  /// `variance` the latter over one less than `count`.
  TESSERA_HD float moment(float mean_y, float mean_x, int count, bool variance) const {
    float products = 0;
    float squares = 0;
    for (int frame = 0; frame < frames; ++frame) {
      if (!has(frame)) continue;
      products += (x(frame) - mean_x) * (y(frame) - mean_y);
      squares += (x(frame) - mean_x) * (x(frame) - mean_x);
    }
    return variance ? squares / static_cast<float>(count - 1) : products / squares;
  }

  TESSERA_HD float reduced(FrameReduction reduction) const {
    int count = 0;
    int first = 0;
    int lowest = 0;
    int highest = 0;
    // They are summed as differences from the first, which keeps the digits of a high baseline.
    float sum_y = 0;
    float sum_x = 0;
    for (int frame = 0; frame < frames; ++frame) {
      if (!has(frame)) continue;
      if (count == 0) first = frame;
      if (count == 0 || y(frame) < y(lowest)) lowest = frame;
      if (count == 0 || y(frame) > y(highest)) highest = frame;
      sum_y += y(frame) - y(first);
      sum_x += x(frame) - x(first);
      ++count;
    }
    if (count == 0) return no_value;
    const auto number = static_cast<float>(count);
    const float mean_y = y(first) + sum_y / number;
    const float mean_x = x(first) + sum_x / number;
    switch (reduction) {
      case FrameReduction::mean:
        return mean_y;
      case FrameReduction::median:
        return count % 2 == 1 ? ranked(count / 2) : (ranked(count / 2 - 1) + ranked(count / 2)) / 2;
      case FrameReduction::min:
        return y(lowest);
      case FrameReduction::max:
        return y(highest);
      case FrameReduction::sum:
        return y(first) * number + sum_y;
      case FrameReduction::deviation:
        return sqrtf(moment(mean_y, mean_x, count, true));
      case FrameReduction::slope:
        return moment(mean_y, mean_x, count, false);
      case FrameReduction::integral:
        return integral();
      default:
        return x(highest);
    }
  }
};

template <class Loops>
Image reduce_frames(FrameReduction reduction, const Image& values, const Image& against, Context& context) {
  Loops loops(context);
  const Extent size = values.size();
  loops.require(4 * size.count(), stored_bytes(values) + stored_bytes(against), 4 * size.count());
  const auto* all_y = static_cast<const float*>(loops.upload(values).data);
  const auto* all_x = against.empty() ? all_y : static_cast<const float*>(loops.upload(against).data);
  const int frames = values.frames();
  compute::Volume<Loops, float> all(size);
  const compute::VolumeView<float> result = all;
  loops.each(
      size,
      [=] TESSERA_BODY(Voxel at) {
        const TimeCourse course{all_y + size.offset(at), all_x + size.offset(at), size.count(), frames};
        result[at] = SampleView::finite(course.reduced(reduction));
      },
      frames);
  return compute::to_image(loops, std::move(all), values.geometry());
}

}  // namespace tessera::calculate
