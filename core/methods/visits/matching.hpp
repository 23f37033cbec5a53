// Brings two aligned scans to one scale of intensity, on which the usual tissue is 1 everywhere.
#pragma once

#include "core/base/error.hpp"
#include "core/compute/reductions.hpp"
#include "core/methods/visits/correlation.hpp"
#include "core/methods/visits/local_means.hpp"

namespace tessera::visits {

/// One scan's values, and what they have been divided by on the lattice.
template <class Loops>
struct Levelled {
  Volume<Loops, float> values;
  LocalMean<Loops> divisor;
};

/// Divides the values by their level and their shading, which is the mean over 20 mm of those that lie near it.
template <class Loops>
Levelled<Loops> levelled(Loops& loops, Volume<Loops, float> all, MaskView set, const Lattice& lattice,
                         const Problem& problem, Interval range) {
  const VolumeView<float> values = all;
  const auto top = static_cast<float>(range.high - range.low);
  // A mask may take in air.
  const auto tissue =
      where(loops, set.size, [=] TESSERA_BODY(Voxel at) { return set[at] != 0 && values[at] > top / 25; });
  const float level = problem.fixed_level > 0 ? static_cast<float>(problem.fixed_level)
                                              : histogram_of(loops, values, tissue, top).quantile(0.5);
  if (!(level > 0)) throw Error("one of the scans is blank where they are to be compared");
  LocalMean<Loops> divisor(lattice, generate<float>(loops, lattice.size, [=] TESSERA_BODY(Voxel) { return level; }));
  for (const float tolerance : problem.is_shaded ? std::vector{0.4F, 0.25F, 0.25F} : std::vector<float>()) {
    const SmoothField shading = divisor;
    divisor = local_mean(loops, lattice, set, 20, level, [=] TESSERA_BODY(Voxel at) {
      return fabsf(values[at] / shading(at) - 1) < tolerance ? values[at] : no_value;
    });
  }
  const SmoothField shading = divisor;
  loops.each(values.size, [=] TESSERA_BODY(Voxel at) { values[at] = set[at] != 0 ? values[at] / shading(at) : 0; });
  return {std::move(all), std::move(divisor)};
}

/// Takes out what differs over 10 mm in tissue that is alike, half from each scan.
template <class Loops>
void balance(Loops& loops, Levelled<Loops>& first, Levelled<Loops>& second, MaskView set, const Lattice& lattice) {
  const VolumeView<float> a = first.values;
  const VolumeView<float> b = second.values;
  const auto all_excess = local_mean(loops, lattice, set, 10, 0, [=] TESSERA_BODY(Voxel at) {
    const bool is_alike = a[at] > 0.7F && b[at] > 0.7F && fabsf(b[at] - a[at]) < 0.15F;
    return is_alike ? (b[at] - a[at]) / (a[at] + b[at]) : no_value;
  });
  const SmoothField excess = all_excess;
  loops.each(a.size, [=] TESSERA_BODY(Voxel at) {
    if (set[at] == 0) return;
    const float share = excess(at);
    a[at] *= 1 + share;
    b[at] *= 1 - share;
  });
  const registration::Volume first_divisor = first.divisor.nodes;
  const registration::Volume second_divisor = second.divisor.nodes;
  loops.each(lattice.size, [=] TESSERA_BODY(Voxel node) {
    first_divisor[node] /= 1 + excess.nodes[node];
    second_divisor[node] /= 1 - excess.nodes[node];
  });
}

/// The deviation of the difference over 8 mm. Real change is capped, so that it does not count as noise.
template <class Loops>
LocalMean<Loops> noise_between(Loops& loops, VolumeView<float> a, VolumeView<float> b, MaskView set,
                               const Lattice& lattice) {
  constexpr int bins = 4096;
  constexpr float deviations_per_mean = 1.25F;
  constexpr float least = 0.002F;
  const Histogram sizes{histogram(loops, set.size, bins, [=] TESSERA_BODY(Voxel at) {
    return set[at] != 0 && at.x % 4 == 0 ? static_cast<int>(smaller(fabsf(b[at] - a[at]) * bins, bins - 1)) : -1;
  })};
  const float cap = 4.44F * sizes.quantile(0.5);
  return local_mean(loops, lattice, set, 8, larger(cap, least), [=] TESSERA_BODY(Voxel at) {
    return larger(deviations_per_mean * smaller(fabsf(b[at] - a[at]), cap), least);
  });
}

/// `pair_at(voxel)` gives two values near 1 or less, of which the first may be none.
template <class Loops, class Pair>
double correlation_of(Loops& loops, MaskView set, const Pair& pair_at) {
  const Counts totals = sums<6>(loops, set.size, [=] TESSERA_BODY(Voxel at, std::int64_t* sum) {
    if (set[at] == 0 || at.x % 2 != 0) return;
    const auto [x, y] = pair_at(at);
    const float terms[6] = {1, x, y, x * x, y * y, x * y};
    for (int i = 0; i < 6 && has_value(x); ++i) sum[i] += as_amount(terms[i]);
  });
  const auto total = [&](int i) { return from_amount(totals[i]); };
  return Moments{total(0), total(1), total(2), total(3), total(4), total(5)}.correlation();
}

/// Reads two matched scans for their correlation.
struct Alike {
  VolumeView<float> a, b;
  float least = -HUGE_VALF;  ///< Voxels under this in either are left out.
  Voxel reach{};             ///< Unless it is 0, the values are taken less their mean this far along each axis.

  /// A tumour must not outweigh the anatomy.
  TESSERA_HD static float capped(float value) { return smaller(value, 1.5F); }

  TESSERA_HD registration::Two<float> operator()(Voxel at) const {
    if (!(a[at] > least && b[at] > least)) return {no_value, 0};
    registration::Two<float> pair{capped(a[at]), capped(b[at])};
    for (int face = 0; face < face_count && reach.x > 0; ++face) {
      const Voxel way = across_face({}, face);
      const Voxel there{at.x + way.x * reach.x, at.y + way.y * reach.y, at.z + way.z * reach.z};
      if (!a.size.contains(there) || a[there] == 0) return {no_value, 0};
      pair.first -= capped(a[there]) / face_count;
      pair.second -= capped(b[there]) / face_count;
    }
    return pair;
  }
};

/// Of the voxels of a set that lie clear of its surface.
template <class Loops>
Likeness likeness_of(Loops& loops, VolumeView<float> a, VolumeView<float> b, MaskView set, Vec3 spacing) {
  const auto deep = eroded(loops, set, spacing, 3);
  const auto reach = [&](int axis) { return static_cast<int>(std::clamp(std::round(5 / spacing[axis]), 1.0, 100.0)); };
  return {correlation_of(loops, deep, Alike{a, b}), correlation_of(loops, deep, Alike{a, b, 0.7F}),
          correlation_of(loops, deep, Alike{.a = a, .b = b, .reach = {reach(0), reach(1), reach(2)}})};
}

}  // namespace tessera::visits
