// The exact median over a box, found a bit at a time by counting. That has no branches, so it suits vectors and GPUs.
#pragma once

#include <climits>

#include "core/compute/host_loops.hpp"
#include "core/compute/sample.hpp"
#include "core/compute/volume.hpp"

namespace tessera::filter {

/// Whole numbers that sort as the values do. Integers of 8 or 16 bits are their own keys, and take that many passes.
struct MedianKeys {
  static constexpr int missing = INT_MAX;
  int lowest = INT_MIN;
  int bits = 32;

  /// For values that are still those of this sample type.
  static MedianKeys of(SampleType type) {
    if (type > SampleType::int16) return {};
    const int bits = 8 * sample_size(type);
    const bool is_signed = type == SampleType::int8 || type == SampleType::int16;
    return {is_signed ? -(1 << (bits - 1)) : 0, bits};
  }
  TESSERA_HD int key(float value) const {
    if (!has_value(value)) return missing;
    return bits < 32 ? static_cast<int>(value) : static_cast<int>(sortable_bits(value) ^ 0x80000000U);
  }
  TESSERA_HD float value(int key) const {
    return bits < 32 ? static_cast<float>(key) : from_sortable_bits(static_cast<std::uint32_t>(key) ^ 0x80000000U);
  }
};

/// The medians of `Lanes` voxels in a row, from `at` on. Of an even number of values it takes the upper of the
/// middle two, or with `averages` their mean.
template <int Lanes>
struct MedianSearch {
  compute::VolumeView<int> padded;  ///< The keys, with `missing` for a radius around them and for `Lanes` after a row.
  compute::VolumeView<float> values;
  Voxel radius;
  MedianKeys keys;
  bool averages = false;

  TESSERA_BODY void count_below(Voxel at, const int (&bounds)[Lanes], int (&counts)[Lanes]) const {
    for (int lane = 0; lane < Lanes; ++lane) counts[lane] = 0;
    for (int z = 0; z <= 2 * radius.z; ++z) {
      for (int y = 0; y <= 2 * radius.y; ++y) {
        const int* row = &padded[{at.x, at.y + y, at.z + z}];
        for (int x = 0; x <= 2 * radius.x; ++x) {
          for (int lane = 0; lane < Lanes; ++lane) counts[lane] += row[x + lane] < bounds[lane] ? 1 : 0;
        }
      }
    }
  }

  /// The highest key under `bound` in the box of one voxel.
  TESSERA_BODY int highest_below(Voxel at, int bound) const {
    int highest = keys.lowest;
    for (int z = 0; z <= 2 * radius.z; ++z) {
      for (int y = 0; y <= 2 * radius.y; ++y) {
        const int* row = &padded[{at.x, at.y + y, at.z + z}];
        for (int x = 0; x <= 2 * radius.x; ++x) highest = row[x] < bound && row[x] > highest ? row[x] : highest;
      }
    }
    return highest;
  }

  TESSERA_BODY void operator()(Voxel at) const {
    int bounds[Lanes];
    int present[Lanes];
    int below[Lanes];
    int found[Lanes];
    for (int lane = 0; lane < Lanes; ++lane) {
      bounds[lane] = MedianKeys::missing;
      found[lane] = keys.lowest;
    }
    count_below(at, bounds, present);
    // The median is the highest key that has at most half of them below it.
    for (int bit = keys.bits - 1; bit >= 0; --bit) {
      for (int lane = 0; lane < Lanes; ++lane)
        bounds[lane] = static_cast<int>(static_cast<unsigned>(found[lane]) + (1U << bit));
      count_below(at, bounds, below);
      for (int lane = 0; lane < Lanes; ++lane)
        found[lane] = 2 * below[lane] <= present[lane] ? bounds[lane] : found[lane];
    }
    if (averages) count_below(at, found, below);
    float* row = &values[at];
    for (int lane = 0; lane < Lanes && at.x + lane < values.size.x; ++lane) {
      if (!has_value(row[lane])) continue;
      row[lane] = keys.value(found[lane]);
      if (!averages || 2 * below[lane] != present[lane]) continue;
      const double lower = keys.value(highest_below({at.x + lane, at.y, at.z}, found[lane]));
      row[lane] = static_cast<float>((lower + row[lane]) / 2);
    }
  }
};

constexpr int host_lanes = 32;
/// Calls the search for each stretch of each row, in vector instructions.
void search_rows(const compute::HostLoops& loops, const MedianSearch<host_lanes>& search);

/// Replaces each value by the median of the values in the box around it.
template <class Loops>
void take_medians(Loops& loops, compute::VolumeView<float> values, Voxel radius, MedianKeys keys, bool averages) {
  constexpr int lanes = Loops::on_host ? host_lanes : 1;
  const Extent size = values.size;
  const Extent larger_size{size.x + 2 * radius.x + lanes - 1, size.y + 2 * radius.y, size.z + 2 * radius.z};
  const auto padded = compute::generate<int>(loops, larger_size, [=] TESSERA_BODY(Voxel at) {
    const Voxel from{at.x - radius.x, at.y - radius.y, at.z - radius.z};
    return size.contains(from) ? keys.key(values[from]) : MedianKeys::missing;
  });
  const MedianSearch<lanes> search{padded, values, radius, keys, averages};
  if constexpr (Loops::on_host) {
    search_rows(loops, search);
  } else {
    loops.each(size, search);
  }
}

}  // namespace tessera::filter
