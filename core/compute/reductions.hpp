#pragma once

// Sums and histograms. They add whole numbers, so the order of adding does not matter.

#include <numeric>

#include "core/compute/atomics.hpp"
#include "core/compute/volume.hpp"

namespace tessera::compute {

using Counts = std::vector<std::int64_t>;

/// A number near 1 as an amount to add, and a sum of those as a number again.
constexpr float one_whole = 1 << 20;
TESSERA_HD std::int64_t as_amount(float value) { return static_cast<std::int64_t>(value * one_whole); }
inline double from_amount(std::int64_t sum) { return static_cast<double>(sum) / one_whole; }

template <int Count, class Body>
struct SumRow {
  int width;
  std::int64_t* totals;
  Body body;

  TESSERA_BODY void operator()(Voxel at) const {
    std::int64_t own[Count] = {};
    for (; at.x < width; ++at.x) body(at, own);
    for (int i = 0; i < Count; ++i) {
      if (own[i] != 0) atomic_add(totals[i], own[i]);
    }
  }
};

/// `Count` sums, to which `body(voxel, sums)` adds.
template <int Count, class Loops, class Body>
Counts sums(Loops& loops, Extent size, const Body& body) {
  const auto totals = zeros<std::int64_t>(loops, {Count});
  loops.each_row(size, SumRow<Count, Body>{size.x, totals.data, body});
  return read_back<std::int64_t>(loops, totals);
}

/// The number of voxels in a set.
template <class Loops>
std::int64_t count(Loops& loops, MaskView set) {
  return sums<1>(loops, set.size, [=] TESSERA_BODY(Voxel at, std::int64_t* sum) { *sum += set[at]; })[0];
}

/// The number that are in both sets.
template <class Loops>
std::int64_t count(Loops& loops, MaskView a, MaskView b) {
  return sums<1>(loops, a.size, [=] TESSERA_BODY(Voxel at, std::int64_t* sum) { *sum += a[at] & b[at]; })[0];
}

template <class Bin>
struct CountRow {
  int width;
  std::int64_t* counts;
  Bin bin_of;

  TESSERA_BODY void operator()(Voxel at) const {
    int last = -1;
    int run = 0;
    for (; at.x <= width; ++at.x, ++run) {
      const int bin = at.x < width ? bin_of(at) : -1;
      if (bin == last) continue;
      if (last >= 0) atomic_add(counts[last], run);
      last = bin;
      run = 0;
    }
  }
};

/// How many voxels fall into each bin. `bin_of(voxel)` is below `bins`, and -1 leaves the voxel out.
template <class Loops, class Bin>
Counts histogram(Loops& loops, Extent size, int bins, const Bin& bin_of) {
  const auto counts = zeros<std::int64_t>(loops, {bins});
  loops.each_row(size, CountRow<Bin>{size.x, counts.data, bin_of});
  return read_back<std::int64_t>(loops, counts);
}

/// How values from 0 to `top` are distributed.
struct Histogram {
  Counts counts;
  float top = 1;

  std::int64_t total() const { return std::reduce(counts.begin(), counts.end()); }

  /// The value that this fraction lie below, or 0 if there are none.
  float quantile(double fraction) const {
    double left = fraction * static_cast<double>(total());
    for (std::size_t bin = 0; bin < counts.size(); ++bin) {
      const auto here = static_cast<double>(counts[bin]);
      if (here > 0 && left <= here)
        return static_cast<float>((static_cast<double>(bin) + left / here) / static_cast<double>(counts.size())) * top;
      left -= here;
    }
    return 0;
  }
};

/// Of the values in a set. Those beyond 0 and `top` count as those.
template <class Loops>
Histogram histogram_of(Loops& loops, VolumeView<float> values, MaskView set, float top) {
  constexpr int bins = 4096;
  const auto bin_of = [=] TESSERA_BODY(Voxel at) {
    return set[at] != 0 ? static_cast<int>(smaller(larger(values[at] * (bins / top), 0), bins - 1)) : -1;
  };
  return {histogram(loops, set.size, bins, bin_of), top};
}

}  // namespace tessera::compute
