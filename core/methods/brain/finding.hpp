#pragma once

// From a scan to the mask of its brain, with the measures by which that is judged.

#include <numbers>

#include "core/image/device_image.hpp"
#include "core/methods/brain/flooding.hpp"

namespace tessera::brain {

template <class Loops>
double millilitres(Loops& loops, MaskView a, MaskView b) {
  return static_cast<double>(count(loops, a, b)) * CoarseGrid::cube_ml;
}

inline double square_centimetres(std::int64_t faces) {
  return static_cast<double>(faces) * CoarseGrid::side_mm * CoarseGrid::side_mm / 100;
}

/// The area of a set on the edge of the grid.
template <class Loops>
double area_on_edge(Loops& loops, MaskView set) {
  const Counts faces = sums<1>(loops, set.size, [=] TESSERA_BODY(Voxel at, std::int64_t* sum) {
    for (int face = 0; face < face_count && set[at] != 0; ++face)
      *sum += set.size.contains(across_face(at, face)) ? 0 : 1;
  });
  return square_centimetres(faces[0]);
}

/// The area of a set that lies a cube away from the zeros with which a resampled scan has been padded. Those
/// within the `whole` head are bone.
template <class Loops>
double area_at_padding(Loops& loops, MaskView set, VolumeView<float> values, MaskView whole) {
  const Counts faces = sums<1>(loops, set.size, [=] TESSERA_BODY(Voxel at, std::int64_t* sum) {
    for (int face = 0; face < face_count && set[at] != 0; ++face) {
      const Voxel next = across_face(at, face);
      const Voxel beyond = across_face(next, face);
      *sum += set.size.contains(beyond) && values[beyond] == 0 && whole[beyond] == 0 && values[next] != 0 ? 1 : 0;
    }
  });
  return square_centimetres(faces[0]);
}

/// The area in which grey or white matter meets an end of the scan.
template <class Loops>
double area_cut(Loops& loops, VolumeView<float> level, MaskView brain, MaskView whole, bool stripped) {
  const auto tissue =
      where(loops, brain.size, [=] TESSERA_BODY(Voxel at) { return level[at] > 0.65F && level[at] < 1.35F; });
  const double on_edge = area_on_edge(loops, both(loops, brain, tissue));
  if (stripped) return on_edge;
  // The mask keeps its distance from zeros, which it takes for air.
  return on_edge +
         area_at_padding(loops, both(loops, dilated(loops, brain, CoarseGrid::spacing, 4), tissue), level, whole);
}

constexpr double layer_mm = 6;

/// The outer layer of a ball as large as a set, over the set's own. `deep` is what lies under that layer.
template <class Loops>
double roundness_of(Loops& loops, MaskView set, MaskView deep) {
  const double volume_ml = millilitres(loops, set, set);
  const double radius = std::cbrt(750 * volume_ml / std::numbers::pi);
  return (1 - std::pow(1 - layer_mm / radius, 3)) * volume_ml / (volume_ml - millilitres(loops, deep, deep));
}

/// Less round than a brain, as a mask is that has run down into the neck.
template <class Loops>
bool is_ragged(Loops& loops, MaskView mask) {
  return roundness_of(loops, mask, eroded(loops, mask, CoarseGrid::spacing, layer_mm)) < 0.86;
}

template <class Loops>
MaskQcMetrics qc_metrics_of(Loops& loops, const Head<Loops>& head, VolumeView<float> level, MaskView brain,
                            bool stripped) {
  const auto deep = eroded(loops, brain, CoarseGrid::spacing, layer_mm);
  const auto layer = without(loops, brain, deep);
  const auto around = without(loops, dilated(loops, brain, CoarseGrid::spacing, 4), brain);
  const auto glaring = where(loops, brain.size, [=] TESSERA_BODY(Voxel at) { return level[at] > 1.4F; });
  const Histogram inside = histogram_of(loops, level, deep, brightest);

  MaskQcMetrics qc{.has_head = true, .stripped = stripped, .air_noise = head.air_noise};
  qc.volume_ml = millilitres(loops, brain, brain);
  qc.skin_ml = millilitres(loops, brain, head.skin);
  qc.fat_ml = millilitres(loops, layer, glaring);
  qc.on_edge_cm2 = area_cut(loops, level, brain, head.whole, stripped);
  qc.roundness = roundness_of(loops, brain, deep);
  qc.cortex = histogram_of(loops, level, layer, brightest).quantile(0.5);
  qc.surround = histogram_of(loops, level, around, brightest).quantile(0.5);
  qc.deep_dark = inside.quantile(0.01);
  qc.deep_bright = inside.quantile(0.99);
  return qc;
}

/// Whether the body is no larger than a brain. So is a slab of a head, but a skull divides that.
template <class Loops>
bool is_stripped(Loops& loops, const Head<Loops>& head, MaskView basin) {
  if (millilitres(loops, head.whole, head.whole) > 2400) return false;
  const bool undivided = millilitres(loops, basin, head.body) > 0.85 * millilitres(loops, head.body, head.body);
  // In T2 the basins are the fluid's, and say nothing. But a skull would be dark there too.
  const VolumeView<float> values = head.values;
  const float dim = 0.5F * head.white;
  const auto dark = where(loops, values.size, [=] TESSERA_BODY(Voxel at) { return values[at] < dim; });
  return undivided || millilitres(loops, without(loops, head.whole, head.skin), dark) < 20;
}

/// The first way. If that has reached the skin or is ragged, only as much as the second way grants; and if it has lost
/// the white matter, as in T2, the second way alone.
template <class Loops>
Mask<Loops> brain_in(Loops& loops, const Head<Loops>& head, MaskView basin, VolumeView<float> level,
                     watershed::BackendFactory backend) {
  Mask<Loops> brain = tidied(loops, without_rim(loops, basin, head.values, head.shaded), 1);
  const bool holds_sample =
      millilitres(loops, brain, head.sample) >= brain_share_of_sample * millilitres(loops, head.sample, head.sample);
  if (holds_sample && millilitres(loops, brain, head.skin) <= 2 && !is_ragged(loops, brain)) return brain;
  const auto marked = marked_basin(loops, head, level, holds_sample ? 30 : 20, backend);
  Mask<Loops> second = tidied(loops, without_rim(loops, marked, level, head.shaded), lesser_components);
  if (!holds_sample) return second;
  return both(loops, brain, second);
}

/// Cuts the spinal cord a little under the cerebellum, or the volume would depend on how much neck was scanned.
template <class Loops>
Mask<Loops> without_cord(Loops& loops, MaskView brain) {
  constexpr double thicker_than_cord_mm = 12;
  constexpr double reach_mm = 28;
  const auto bulk = eroded(loops, brain, CoarseGrid::spacing, thicker_than_cord_mm);
  return both(loops, brain, dilated(loops, bulk, CoarseGrid::spacing, reach_mm));
}

/// A set of cubes on the scan's grid, without the voxels that have no data.
template <class Loops>
Mask<Loops> on_scan(Loops& loops, MaskView cubes, const CoarseGrid& grid, SampleView scan) {
  const auto all_shares = filtered(loops, cubes.size, grid.to_scan,
                                   [=] TESSERA_BODY(std::int64_t i) { return static_cast<float>(cubes.data[i]); });
  const VolumeView<float> shares = all_shares;
  return where(loops, shares.size,
               [=] TESSERA_BODY(Voxel at) { return shares[at] >= 0.5F && has_value(scan.at(shares.size.offset(at))); });
}

template <class Loops>
Mask<Loops> on_cubes(Loops& loops, MaskView mask, const CoarseGrid& grid) {
  const auto all_shares = filtered(loops, mask.size, grid.from_scan,
                                   [=] TESSERA_BODY(std::int64_t i) { return static_cast<float>(mask.data[i]); });
  const VolumeView<float> shares = all_shares;
  return where(loops, grid.size, [=] TESSERA_BODY(Voxel at) { return shares[at] >= 0.5F; });
}

/// The voxels that are not 0 in `marks`, and have data in both.
template <class Loops>
Mask<Loops> marked(Loops& loops, Extent size, SampleView marks, SampleView scan) {
  return where(loops, size, [=] TESSERA_BODY(Voxel at) {
    return fabsf(marks.at(size.offset(at))) > 0 && has_value(scan.at(size.offset(at)));
  });
}

/// Whoever stripped a scan has chosen its mask, by leaving zeros around it. Noise there leaves only its outline to go
/// by.
template <class Loops>
Mask<Loops> stripped_mask(Loops& loops, const Head<Loops>& head, const CoarseGrid& grid, const Image& scan,
                          SampleView view) {
  Mask<Loops> kept = marked(loops, scan.size(), view, view);
  const double kept_ml = static_cast<double>(count(loops, kept)) * scan.geometry().voxel_volume() / 1000;
  if (kept_ml < 1.2 * millilitres(loops, head.whole, head.whole)) return kept;
  return on_scan(loops, head.whole, grid, view);
}

template <class Loops>
Finding find_brain(const Image& scan, const Image& given, Context& context, watershed::BackendFactory backend) {
  Loops loops(context);
  const CoarseGrid grid(scan);
  Loops::require(8 * scan.size().count() + 50 * grid.size.count(), stored_bytes(scan) + stored_bytes(given));
  const SampleView view = loops.upload(scan);
  const Head<Loops> head = head_in(loops, scan, view, grid);
  Mask<Loops> mask;
  if (!given.empty()) mask = marked(loops, scan.size(), loops.upload(given), view);
  MaskQcMetrics qc;
  if (head.white > 0) {
    const auto level = levelled(loops, head);
    const auto basin = preflooded_basin(loops, head, level, backend);
    const bool stripped = is_stripped(loops, head, basin);
    if (!mask.data && stripped) mask = stripped_mask(loops, head, grid, scan, view);
    const auto cubes =
        mask.data ? on_cubes(loops, mask, grid) : without_cord(loops, brain_in(loops, head, basin, level, backend));
    if (count(loops, cubes) > 0) {
      qc = qc_metrics_of(loops, head, level, cubes, stripped);
      if (!mask.data) mask = on_scan(loops, cubes, grid, view);
    }
  }
  // With no brain to be found, what there is stands in for it.
  if (!mask.data) mask = marked(loops, scan.size(), view, view);
  return {to_image(loops, std::move(mask), scan.geometry()), qc};
}

}  // namespace tessera::brain
