#pragma once

// The head, its skin, and a sample of its white matter.

#include <algorithm>
#include "core/compute/connected_components.hpp"
#include "core/compute/reductions.hpp"
#include "core/image/robust_range.hpp"
#include "core/image/summary.hpp"
#include "core/methods/brain/coarse_grid.hpp"
#include "core/methods/brain/filtering.hpp"
#include "core/methods/brain/noisy_air.hpp"

namespace tessera::brain {

using namespace compute;

/// Intensities are in units of the scan's 98th percentile, and end here.
constexpr float brightest = 4;

/// A scan on the coarse grid, and what can be said of it before the brain is found.
template <class Loops>
struct Head {
  Volume<Loops, float> values;
  Mask<Loops> body;     ///< The large pieces that stand out from the background.
  Mask<Loops> whole;    ///< That with its hollows.
  Mask<Loops> skin;     ///< The air, and all within 5 mm of it.
  Mask<Loops> sample;   ///< The largest piece of even tissue deep inside, which is white matter.
  float white = 0;      ///< Its median, or 0 if there is none.
  bool shaded = false;  ///< The sample varies by more than grey and white matter do.
  float air_noise = 0;  ///< What `darken_noisy_air` found, which is 0 unless the scan is an MP2RAGE's uniform image.
};

/// A head of which only the values are known.
template <class Loops>
Head<Loops> on_coarse_grid(Loops& loops, const Image& scan, SampleView view, const CoarseGrid& grid) {
  const double high = percentiles(scan, 0, 0.98).high;
  const auto scale = static_cast<float>(1 / (high > 0 ? high : std::max(summarise(scan).max, 1e-30)));
  // A hot voxel would be a deep basin of its own, and take its surroundings from the brain. A dark one does no harm.
  const RobustRange typical = RobustRange::of(scan);
  Head<Loops> head;
  head.values = filtered(loops, scan.size(), grid.from_scan, [=] TESSERA_BODY(std::int64_t offset) {
    const float value = view.at(offset);
    return value > 0 && typical.holds(value) ? smaller(value * scale, brightest) : 0;
  });
  head.air_noise = darken_noisy_air(loops, head.values, scale, brightest, scan.size(), view, grid);
  return head;
}

/// The deviation over the mean in the 3 x 3 x 3 window of each voxel of a set that stays clear of the grid's edge.
template <class Loops>
Volume<Loops, float> unevenness(Loops& loops, VolumeView<float> values, MaskView set) {
  return generate<float>(loops, set.size, [=] TESSERA_BODY(Voxel at) {
    if (set[at] == 0) return 0.0F;
    float sum = 0;
    float squares = 0;
    for (int i = 0; i < 27; ++i) {
      const float step = values[{at.x + i % 3 - 1, at.y + i / 3 % 3 - 1, at.z + i / 9 - 1}] - values[at];
      sum += step;
      squares += step * step;
    }
    return sqrtf(larger(27 * squares - sum * sum, 0)) / (27 * values[at] + sum);
  });
}

/// The top of a body, as far down as a brain can reach. Neck and shoulders have more even tissue than it does.
template <class Loops>
Mask<Loops> top_of(Loops& loops, MaskView body, const Geometry& geometry) {
  constexpr float head_mm = 160;
  constexpr float tallest_mm = 1500;
  const Extent size = body.size;
  float rise[3];
  for (int axis = 0; axis < 3; ++axis)
    rise[axis] = static_cast<float>(unit(geometry.to_world.axes[axis]).z * CoarseGrid::side_mm);
  const auto all_heights = generate<float>(loops, size, [=] TESSERA_BODY(Voxel at) {
    float height = tallest_mm / 2;
    for (int axis = 0; axis < 3; ++axis) height += rise[axis] * static_cast<float>(2 * at[axis] + 1 - size[axis]) / 2;
    return height;
  });
  const VolumeView<float> heights = all_heights;
  const float lowest = histogram_of(loops, heights, body, tallest_mm).quantile(0.999) - head_mm;
  return where(loops, size, [=] TESSERA_BODY(Voxel at) { return body[at] != 0 && heights[at] > lowest; });
}

template <class Loops>
Mask<Loops> white_sample(Loops& loops, VolumeView<float> values, MaskView body, VolumeView<float> squared_depth) {
  constexpr float least_depth = 15;
  const Extent size = values.size;
  // Here alone the edge counts as air, or the neck would be deep tissue.
  const auto deep_voxels = where(loops, size, [=] TESSERA_BODY(Voxel at) {
    constexpr int margin = static_cast<int>(least_depth / CoarseGrid::side_mm);
    const bool clear = size.contains({at.x - margin, at.y - margin, at.z - margin}) &&
                       size.contains({at.x + margin, at.y + margin, at.z + margin});
    return clear && body[at] != 0 && squared_depth[at] > least_depth * least_depth;
  });
  const MaskView deep = deep_voxels;
  const auto all_uneven = unevenness(loops, values, deep);
  const VolumeView<float> uneven = all_uneven;
  const float limit = histogram_of(loops, uneven, deep, 1).quantile(0.25);
  const auto even = where(loops, size, [=] TESSERA_BODY(Voxel at) { return deep[at] != 0 && uneven[at] <= limit; });
  return largest_components(loops, even, even);
}

template <class Loops>
Head<Loops> head_in(Loops& loops, const Image& scan, SampleView view, const CoarseGrid& grid) {
  Head<Loops> head = on_coarse_grid(loops, scan, view, grid);
  const VolumeView<float> values = head.values;
  const auto bright = where(loops, grid.size, [=] TESSERA_BODY(Voxel at) { return values[at] > 0.1F; });
  // A dark skull can part the brain from the scalp entirely.
  head.body = largest_components(loops, bright, bright, 0.2F);
  head.whole = closed(loops, head.body, CoarseGrid::spacing, 10);
  // Slice by slice, since the airways and the neck are open at the edge.
  for (int axis = 0; axis < 3; ++axis) head.whole = holes_filled(loops, head.whole, axis);

  const auto all_depths = squared_distances(loops, head.whole, false, CoarseGrid::spacing, 15);
  const VolumeView<float> squared_depth = all_depths;
  head.skin = where(loops, grid.size, [=] TESSERA_BODY(Voxel at) { return squared_depth[at] <= 5 * 5; });
  head.sample = white_sample(loops, values, top_of(loops, head.body, scan.geometry()), squared_depth);
  const Histogram whites = histogram_of(loops, values, head.sample, brightest);
  head.white = whites.quantile(0.5);
  head.shaded = whites.quantile(0.95) > 2.4F * whites.quantile(0.05);
  return head;
}

/// The mean of the values in a set around each cube, by a wide Gaussian. Far from the set it is `usual`.
template <class Loops>
Volume<Loops, float> nearby_means(Loops& loops, VolumeView<float> values, MaskView sample, double sigma_mm,
                                  float usual) {
  const WideBlur blur(values.size, sigma_mm);
  const auto all_sums = filtered(loops, values.size, blur.down,
                                 [=] TESSERA_BODY(std::int64_t i) { return sample.data[i] != 0 ? values.data[i] : 0; });
  const auto all_weights = filtered(loops, values.size, blur.down,
                                    [=] TESSERA_BODY(std::int64_t i) { return static_cast<float>(sample.data[i]); });
  const VolumeView<float> sums = all_sums;
  const VolumeView<float> weights = all_weights;
  const float least = 0.02F * std::ranges::max(read_back(loops, weights));
  return filtered(loops, sums.size, blur.up, [=] TESSERA_BODY(std::int64_t i) {
    return (sums.data[i] + least * usual) / (weights.data[i] + least);
  });
}

/// The values in units of the white matter nearby, which takes out most of the shading.
template <class Loops>
Volume<Loops, float> levelled(Loops& loops, const Head<Loops>& head) {
  const VolumeView<float> values = head.values;
  const auto all_whites = nearby_means(loops, values, head.sample, 25, head.white);
  const VolumeView<float> whites = all_whites;
  return generate<float>(loops, values.size, [=] TESSERA_BODY(Voxel at) { return values[at] / whites[at]; });
}

}  // namespace tessera::brain
