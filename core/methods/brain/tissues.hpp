#pragma once

// From classes of intensity to tissues, and their volumes with partial voxels.

#include "core/methods/brain/mixer.hpp"
#include "core/methods/brain/steps.hpp"
#include "core/methods/voxels/tally.hpp"

namespace tessera::brain {

using namespace voxels;

/// For each class, the spread of `value_at(voxel)` over the voxels for which that has a value.
template <class Loops, class Value>
std::vector<Spread> spreads_by_class(Loops& loops, const Mixer& mixer, const Value& value_at) {
  constexpr int bins = 2048;
  const float top = 2 * larger(mixer.pure[mixer.count], 1e-30F);
  const Counts all = histogram(loops, mixer.classes.size, mixer.count * bins, [=] TESSERA_BODY(Voxel at) {
    const float value = mixer.classes[at] != 0 ? value_at(at) : no_value;
    return has_value(value)
               ? (mixer.classes[at] - 1) * bins + static_cast<int>(smaller(larger(value * (bins / top), 0), bins - 1))
               : -1;
  });
  std::vector<Spread> spreads;
  for (auto first = all.begin(); first != all.end(); first += bins) spreads.push_back({{first, first + bins}, top});
  return spreads;
}

constexpr std::int64_t enough_voxels = 30;

/// Fuzzy centres are drawn together by the mixed voxels, so each class from `first` on takes its median where it is
/// surrounded by itself. The darkest and the brightest are thick enough to ask that of the corners too; the cortex is
/// not.
template <class Loops>
void take_medians(Loops& loops, Mixer& mixer, int first) {
  const std::vector<Spread> spreads = spreads_by_class(loops, mixer, [mixer] TESSERA_BODY(Voxel at) {
    const Mixer::Around seen = mixer.around(at);
    const bool thick = seen.darkest == 1 || seen.darkest == mixer.count;
    return seen.darkest == seen.brightest && (!thick || mixer.lies_deep(at)) ? mixer.values[at] : no_value;
  });
  for (int which = first; which <= mixer.count; ++which) {
    if (spreads[which - 1].total() >= enough_voxels) mixer.pure[which] = spreads[which - 1].quantile(0.5);
  }
}

/// In a tight mask of a young brain, the darkest class is mostly cortex with a little fluid. Pure fluid is then known
/// only from the darkest places, in the ventricles, and the other classes have to follow it down. Returns the new
/// classes.
template <class Loops>
Volume<Loops, std::uint8_t> anchor_on_fluid(Loops& loops, Mixer& mixer) {
  const Spread windows = spreads_by_class(loops, mixer, [mixer] TESSERA_BODY(Voxel at) {
    return mixer.classes[at] == 1 ? mixer.window_mean(at) : no_value;
  })[0];
  const float gap = windows.total() >= enough_voxels ? larger(mixer.pure[1] - windows.quantile(0.01), 0) : 0;
  // A gap of a few percent of white matter is only the noise, and counts for little.
  const float beyond_noise = smaller(gap / (0.03F * mixer.pure[mixer.count]), 1);
  mixer.pure[1] -= gap * beyond_noise * beyond_noise;
  Volume<Loops, std::uint8_t> classes;
  for (int round = 0; round < 3; ++round) {
    classes = made<std::uint8_t>(loops, mixer.classes.size, [mixer] TESSERA_BODY(Voxel at) {
      return mixer.classes[at] != 0 ? mixer.nearest_class(at) : 0;
    });
    mixer.classes.data = classes.data;
    take_medians(loops, mixer, 2);
  }
  return classes;
}

template <class Loops>
Mixer mixer_for(Loops& loops, const Classes& classes) {
  const Extent size = classes.labels.size();
  Mixer mixer{{static_cast<const std::uint8_t*>(loops.upload(classes.labels).data), size},
              {static_cast<const float*>(loops.upload(classes.corrected).data), size},
              static_cast<int>(classes.centres.size()),
              {},
              {}};
  for (int i = 0; i < mixer.count; ++i) {
    mixer.pure[i + 1] = static_cast<float>(classes.centres[i]);
    mixer.tissue_of[i + 1] = classes.tissue_of[i];
  }
  take_medians(loops, mixer, 1);
  return mixer;
}

template <class Loops>
Tissues measure_tissues(const Classes& classes, const Image& regions, Label largest, Context& context) {
  Loops loops(context);
  const Extent size = classes.labels.size();
  Loops::require(4 * size.count(), stored_bytes(regions));
  Mixer mixer = mixer_for(loops, classes);
  const auto anchored = classes.tissue_of[0] == 1 ? anchor_on_fluid(loops, mixer) : Mask<Loops>();
  const bool t1 = classes.tissue_of.back() == tissue_count;
  const auto all_vessels = where(loops, size, [=] TESSERA_BODY(Voxel at) { return t1 && mixer.is_vessel(at); });
  const Set vessels = all_vessels;
  const SampleView region_at = regions.empty() ? SampleView() : loops.upload(regions);
  const auto all_totals = zeros<std::int64_t>(loops, {tissue_count, static_cast<int>(largest) + 1});
  Volume<Loops, std::uint8_t> all_labels(size);
  const Cells<std::int64_t> totals = all_totals;
  const Cells<std::uint8_t> labels = all_labels;
  loops.each_row(size, [=] TESSERA_BODY(Voxel at) {
    const auto region_of = [&](Voxel voxel) {
      return region_at.data ? static_cast<int>(region_at.at(size.offset(voxel))) : 0;
    };
    while (at.x < size.x) {
      const int region = region_of(at);
      std::int64_t run[tissue_count + 1] = {};
      for (; at.x < size.x && region_of(at) == region; ++at.x) {
        const Mixer::Mixture mixture = vessels[at] != 0         ? Mixer::Mixture{1, 1, 0}
                                       : mixer.classes[at] != 0 ? mixer.mixture(at)
                                                                : Mixer::Mixture{};
        labels[at] = mixture.share > 0.5F ? mixture.second : mixture.first;
        run[mixture.first] += as_amount(1) - as_amount(mixture.share);
        run[mixture.second] += as_amount(mixture.share);
      }
      for (int tissue = 0; tissue < tissue_count; ++tissue) {
        if (run[tissue + 1] != 0) add_to(totals[{tissue, region}], run[tissue + 1]);
      }
    }
  });
  Tissues tissues{to_image(loops, std::move(all_labels), classes.labels.geometry()), std::vector<Amounts>(largest + 1),
                  count(loops, vessels)};
  for (std::size_t i = 0; const std::int64_t total : read_back(loops, totals)) {
    tissues.amounts[i / tissue_count][i % tissue_count] = from_amount(total);
    ++i;
  }
  return tissues;
}

}  // namespace tessera::brain
