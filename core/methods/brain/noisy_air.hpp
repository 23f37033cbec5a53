#pragma once

// The uniform image of an MP2RAGE is a ratio of two signals (Marques et al. 2010). Where there are none, in air and
// bone, it is noise about as bright as grey matter.

#include "core/compute/connected_components.hpp"
#include "core/compute/reductions.hpp"
#include "core/methods/brain/coarse_grid.hpp"
#include "core/methods/brain/filtering.hpp"

namespace tessera::brain {

using namespace compute;

/// The size of the difference across all three axes of the 2 x 2 x 2 voxels from `at` on, scaled to the deviation of
/// white noise. Anatomy gives little, since a border that runs along any axis cancels.
template <class Read>
TESSERA_HD float roughness_at(Extent size, Voxel at, const Read& read) {
  for (int axis = 0; axis < 3; ++axis) at[axis] -= at[axis] + 1 == size[axis] && at[axis] > 0 ? 1 : 0;
  float sum = 0;
  for (int corner = 0; corner < 8; ++corner) {
    const Voxel near{at.x + (corner & 1), at.y + (corner >> 1 & 1), at.z + (corner >> 2)};
    const float value = size.contains(near) ? read(size.offset(near)) : 0;
    sum += (corner + (corner >> 1) + (corner >> 2)) % 2 == 0 ? value : -value;
  }
  constexpr float mean_for_unit_noise = 2.257F;
  return has_value(sum) ? fabsf(sum) / mean_for_unit_noise : 0;
}

/// The outer cubes of the scan, or of what lies within its padding of zeros.
template <class Loops>
Mask<Loops> rim_of(Loops& loops, VolumeView<float> values) {
  return where(loops, values.size, [=] TESSERA_BODY(Voxel at) {
    bool outer = false;
    for (int face = 0; face < face_count && values[at] > 0; ++face) {
      const Voxel next = across_face(at, face);
      const Voxel beyond = across_face(across_face(next, face), face);
      if (values.size.contains(next) && values[next] == 0) return false;
      outer = outer || !values.size.contains(beyond) || values[beyond] == 0;
    }
    return outer;
  });
}

/// Whether the rim is bright, varies as much from cube to cube as it does in all, and holds more than a brain.
template <class Loops>
bool is_bright_noise(Loops& loops, VolumeView<float> values, MaskView rim, const Histogram& spread) {
  if (spread.quantile(0.5) < 0.25F) return false;
  const auto filled = where(loops, values.size, [=] TESSERA_BODY(Voxel at) { return values[at] > 0; });
  if (static_cast<double>(count(loops, filled)) * CoarseGrid::cube_ml < 3000) return false;
  const auto rough = generate<float>(loops, values.size, [=] TESSERA_BODY(Voxel at) {
    return rim[at] != 0 ? roughness_at(values.size, at, ReadFloat{values.data}) : 0;
  });
  return histogram_of(loops, rough, rim, 1).quantile(0.5) > 0.15F * (spread.quantile(0.75) - spread.quantile(0.25));
}

/// The mean of the 3 x 3 x 3 window of each cube.
template <class Loops>
Volume<Loops, float> window_means(Loops& loops, VolumeView<float> values) {
  return generate<float>(loops, values.size, [=] TESSERA_BODY(Voxel at) {
    float sum = 0;
    float cubes = 0;
    for (int i = 0; i < 27; ++i) {
      const Voxel near{at.x + i % 3 - 1, at.y + i / 3 % 3 - 1, at.z + i / 9 - 1};
      sum += values.size.contains(near) ? values[near] : 0;
      cubes += values.size.contains(near) ? 1 : 0;
    }
    return sum / cubes;
  });
}

/// Darkens such noise in the coarse `values`, which are the scan's times `scale` and end at `top`. Returns how many
/// times rougher it was than the smoothest tissue; or 0 for other scans, which stay as they are.
template <class Loops>
float darken_noisy_air(Loops& loops, VolumeView<float> values, float scale, float top, Extent size, SampleView scan,
                       const CoarseGrid& grid) {
  const auto rim = rim_of(loops, values);
  const Histogram air = histogram_of(loops, values, rim, top);
  if (!is_bright_noise(loops, values, rim, air)) return 0;
  const auto fine = generate<float>(loops, size, [=] TESSERA_BODY(Voxel at) {
    return scale * roughness_at(size, at, [&](std::int64_t offset) { return scan.at(offset); });
  });
  const auto all_rough = window_means(loops, filtered(loops, size, grid.from_scan, ReadFloat{fine.data}));
  const auto all_means = window_means(loops, values);
  const VolumeView<float> rough = all_rough;
  const VolumeView<float> means = all_means;
  const float of_air = histogram_of(loops, rough, rim, 1).quantile(0.5);
  const float least = 0.6F * of_air;
  const float grey = air.quantile(0.5);
  const auto bright = where(loops, values.size, [=] TESSERA_BODY(Voxel at) { return means[at] > grey / 2; });
  const float of_tissue = histogram_of(loops, rough, bright, 1).quantile(0.03);
  auto noise = where(loops, values.size,
                     [=] TESSERA_BODY(Voxel at) { return rough[at] > least && fabsf(means[at] - grey) < 0.2F * grey; });
  // Folded cortex is rough in specks. And at its border, noise has the mean of what lies beside it.
  noise = dilated(loops, eroded(loops, noise, CoarseGrid::spacing, 2), CoarseGrid::spacing, 4);
  const MaskView dark = noise;
  // Where the air has been set to 0 the rim is scalp, of which only patches look like noise.
  if (10 * count(loops, dark, rim) < 7 * count(loops, rim)) return 0;
  // Not to 0, which is padding.
  loops.each(values.size, [=] TESSERA_BODY(Voxel at) {
    values[at] = dark[at] != 0 && rough[at] > least ? smaller(values[at], 0.02F) : values[at];
  });
  return of_air / larger(of_tissue, 1e-6F);
}

}  // namespace tessera::brain
