#pragma once

// From classes of intensity to tissues, and their volumes with partial voxels.

#include "core/compute/reductions.hpp"
#include "core/image/device_image.hpp"
#include "core/methods/brain/partial_volume.hpp"
#include "core/methods/brain/steps.hpp"

namespace tessera::brain {

using namespace compute;

/// For each class, the spread of `value_at(voxel)` over the voxels for which that has a value.
template <class Loops, class Value>
std::vector<Histogram> spreads_by_class(Loops& loops, const PartialVolumeModel& partial_volumes,
                                        const Value& value_at) {
  constexpr int bins = 2048;
  const float top = 2 * larger(partial_volumes.pure[partial_volumes.count], 1e-30F);
  const Counts all =
      histogram(loops, partial_volumes.classes.size, partial_volumes.count * bins, [=] TESSERA_BODY(Voxel at) {
        const float value = partial_volumes.classes[at] != 0 ? value_at(at) : no_value;
        return has_value(value) ? (partial_volumes.classes[at] - 1) * bins +
                                      static_cast<int>(smaller(larger(value * (bins / top), 0), bins - 1))
                                : -1;
      });
  std::vector<Histogram> spreads;
  for (auto first = all.begin(); first != all.end(); first += bins) spreads.push_back({{first, first + bins}, top});
  return spreads;
}

constexpr std::int64_t enough_voxels = 30;

/// Fuzzy centres are drawn together by the mixed voxels, so each class from `first` on takes its median where it is
/// surrounded by itself. The darkest and the brightest are thick enough to ask that of the corners too; the cortex is
/// not.
template <class Loops>
void take_medians(Loops& loops, PartialVolumeModel& partial_volumes, int first) {
  const std::vector<Histogram> spreads =
      spreads_by_class(loops, partial_volumes, [partial_volumes] TESSERA_BODY(Voxel at) {
        const PartialVolumeModel::Around seen = partial_volumes.around(at);
        const bool thick = seen.darkest == 1 || seen.darkest == partial_volumes.count;
        return seen.darkest == seen.brightest && (!thick || partial_volumes.lies_deep(at)) ? partial_volumes.values[at]
                                                                                           : no_value;
      });
  for (int which = first; which <= partial_volumes.count; ++which) {
    if (spreads[which - 1].total() >= enough_voxels) partial_volumes.pure[which] = spreads[which - 1].quantile(0.5);
  }
}

/// In a tight mask of a young brain, the darkest class is mostly cortex with a little fluid. Pure fluid is then known
/// only from the darkest places, in the ventricles, and the other classes have to follow it down. Returns the new
/// classes.
template <class Loops>
Volume<Loops, std::uint8_t> anchor_on_fluid(Loops& loops, PartialVolumeModel& partial_volumes) {
  const Histogram windows = spreads_by_class(loops, partial_volumes, [partial_volumes] TESSERA_BODY(Voxel at) {
    return partial_volumes.classes[at] == 1 ? partial_volumes.window_mean(at) : no_value;
  })[0];
  const float gap = windows.total() >= enough_voxels ? larger(partial_volumes.pure[1] - windows.quantile(0.01), 0) : 0;
  // A gap of a few percent of white matter is only the noise, and counts for little.
  const float beyond_noise = smaller(gap / (0.03F * partial_volumes.pure[partial_volumes.count]), 1);
  partial_volumes.pure[1] -= gap * beyond_noise * beyond_noise;
  Volume<Loops, std::uint8_t> classes;
  for (int round = 0; round < 3; ++round) {
    classes = generate<std::uint8_t>(loops, partial_volumes.classes.size, [partial_volumes] TESSERA_BODY(Voxel at) {
      return partial_volumes.classes[at] != 0 ? partial_volumes.nearest_class(at) : 0;
    });
    partial_volumes.classes.data = classes.data;
    take_medians(loops, partial_volumes, 2);
  }
  return classes;
}

template <class Loops>
PartialVolumeModel partial_volumes_of(Loops& loops, const Classes& classes) {
  const Extent size = classes.labels.size();
  PartialVolumeModel partial_volumes{{static_cast<const std::uint8_t*>(loops.upload(classes.labels).data), size},
                                     {static_cast<const float*>(loops.upload(classes.corrected).data), size},
                                     static_cast<int>(classes.centres.size()),
                                     {},
                                     {}};
  for (int i = 0; i < partial_volumes.count; ++i) {
    partial_volumes.pure[i + 1] = static_cast<float>(classes.centres[i]);
    partial_volumes.tissue_of[i + 1] = classes.tissue_of[i];
  }
  take_medians(loops, partial_volumes, 1);
  return partial_volumes;
}

template <class Loops>
Tissues measure_tissues(const Classes& classes, const Image& regions, Label largest, Context& context) {
  Loops loops(context);
  const Extent size = classes.labels.size();
  Loops::require(4 * size.count(), stored_bytes(regions));
  PartialVolumeModel partial_volumes = partial_volumes_of(loops, classes);
  const auto anchored = classes.tissue_of[0] == 1 ? anchor_on_fluid(loops, partial_volumes) : Mask<Loops>();
  const bool t1 = classes.tissue_of.back() == tissue_count;
  const auto all_vessels =
      where(loops, size, [=] TESSERA_BODY(Voxel at) { return t1 && partial_volumes.is_vessel(at); });
  const MaskView vessels = all_vessels;
  const SampleView region_at = regions.empty() ? SampleView() : loops.upload(regions);
  const auto all_totals = zeros<std::int64_t>(loops, {tissue_count, static_cast<int>(largest) + 1});
  Volume<Loops, std::uint8_t> all_labels(size);
  const VolumeView<std::int64_t> totals = all_totals;
  const VolumeView<std::uint8_t> labels = all_labels;
  loops.each_row(size, [=] TESSERA_BODY(Voxel at) {
    const auto region_of = [&](Voxel voxel) {
      return region_at.data ? static_cast<int>(region_at.at(size.offset(voxel))) : 0;
    };
    while (at.x < size.x) {
      const int region = region_of(at);
      std::int64_t run[tissue_count + 1] = {};
      for (; at.x < size.x && region_of(at) == region; ++at.x) {
        const PartialVolumeModel::Mixture mixture = vessels[at] != 0 ? PartialVolumeModel::Mixture{1, 1, 0}
                                                    : partial_volumes.classes[at] != 0 ? partial_volumes.mixture(at)
                                                                                       : PartialVolumeModel::Mixture{};
        labels[at] = mixture.share > 0.5F ? mixture.second : mixture.first;
        run[mixture.first] += as_amount(1) - as_amount(mixture.share);
        run[mixture.second] += as_amount(mixture.share);
      }
      for (int tissue = 0; tissue < tissue_count; ++tissue) {
        if (run[tissue + 1] != 0) atomic_add(totals[{tissue, region}], run[tissue + 1]);
      }
    }
  });
  Tissues tissues{to_image(loops, std::move(all_labels), classes.labels.geometry()),
                  std::vector<TissueFractions>(largest + 1), count(loops, vessels)};
  for (std::size_t i = 0; const std::int64_t total : read_back(loops, totals)) {
    tissues.amounts[i / tissue_count][i % tissue_count] = from_amount(total);
    ++i;
  }
  return tissues;
}

}  // namespace tessera::brain
