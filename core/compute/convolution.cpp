#include "core/compute/convolution.hpp"

#include <algorithm>
#include <array>

#include "core/compute/host_loops.hpp"
#include "core/cpu/vectorised.hpp"

namespace tessera::compute {
namespace {

/// A row of values, and how to reach those that are `i` before and after it.
struct Line {
  const float* row;
  std::int64_t stride;
  int before, after;

  const float* earlier(int i) const { return row - std::min(i, before) * stride; }
  const float* later(int i) const { return row + std::min(i, after) * stride; }
};

/// Adds `Entries` entries of the table, from `first` on, in one pass over the result.
template <int Entries>
void add_entries(Line line, std::span<const float> table, int first, int width, float* result) {
  std::array<float, Entries> entry;
  std::array<const float*, Entries> earlier;
  std::array<const float*, Entries> later;
  for (int i = 0; i < Entries; ++i) {
    entry[i] = table[first + i];
    earlier[i] = line.earlier(first + i);
    later[i] = line.later(first + i);
  }
  TESSERA_INDEPENDENT
  for (int x = 0; x < width; ++x) {
    float sum = result[x];
    for (int i = 0; i < Entries; ++i) sum += entry[i] * (earlier[i][x] + later[i][x]);
    result[x] = sum;
  }
}

TESSERA_VECTORISED void sum_row(Line line, std::span<const float> table, int width, float* result) {
  for (int x = 0; x < width; ++x) result[x] = table[0] * line.row[x];
  int next = 1;
  for (; next + 4 <= std::ssize(table); next += 4) add_entries<4>(line, table, next, width, result);
  for (; next < std::ssize(table); ++next) add_entries<1>(line, table, next, width, result);
}

TESSERA_VECTORISED void least_of_row(Line line, std::span<const float> table, int width, float* result) {
  for (int x = 0; x < width; ++x) result[x] = table[0] + line.row[x];
  for (int i = 1; i < std::ssize(table); ++i) {
    const float entry = table[i];
    const float* a = line.earlier(i);
    const float* b = line.later(i);
    int unsettled = 0;
    TESSERA_INDEPENDENT
    for (int x = 0; x < width; ++x) {
      result[x] = smaller(result[x], entry + smaller(a[x], b[x]));
      unsettled |= result[x] > entry ? 1 : 0;
    }
    if (unsettled == 0) return;
  }
}

}  // namespace

void filter_rows(const HostLoops& loops, VolumeView<float> values, int axis, AxisFilter filter,
                 const std::vector<float>& table, VolumeView<float> result) {
  const Extent size = values.size;
  const int radius = static_cast<int>(table.size()) - 1;
  const auto filter_row = filter == AxisFilter::convolution ? sum_row : least_of_row;
  const auto piece = [&](std::int64_t begin, std::int64_t end) {
    std::vector<float> padded(axis == 0 ? size.x + 2 * radius : 0);
    for (std::int64_t row = begin; row < end; ++row) {
      const Voxel at = size.row_start(row);
      Line line{&values[at], size.stride(axis), at[axis], size[axis] - 1 - at[axis]};
      if (axis == 0) {
        std::fill_n(padded.begin(), radius, line.row[0]);
        std::copy_n(line.row, size.x, padded.begin() + radius);
        std::fill_n(padded.end() - radius, radius, line.row[size.x - 1]);
        line = {&padded[radius], 1, radius, radius};
      }
      filter_row(line, table, size.x, &result[at]);
    }
  };
  parallel_for(size.rows(), 1 + 16384 / size.x, piece, loops.stop());
}

}  // namespace tessera::compute
