// A sum of taps must be added in its order, so the lanes of a vector hold different outputs with the same taps.
#include "core/methods/registration/cpu_sweep.hpp"

#include <algorithm>
#include <vector>

#include "core/cpu/parallel.hpp"
#include "core/cpu/vectorised.hpp"
#include "core/methods/registration/cpu_team.hpp"

namespace tessera::registration {

namespace {

constexpr int lanes = 8;
using Lanes = float __attribute__((vector_size(lanes * sizeof(float)), aligned(sizeof(float)), may_alias));

/// Copies a square of `lanes` rows so that they become its columns.
void transpose_square(const float* from, std::int64_t from_stride, float* to, std::int64_t to_stride) {
  Lanes rows[lanes];
  Lanes mixed[lanes];
  for (int i = 0; i < lanes; ++i) rows[i] = *reinterpret_cast<const Lanes*>(from + i * from_stride);
  for (int i = 0; i < lanes; i += 2) {
    mixed[i] = __builtin_shufflevector(rows[i], rows[i + 1], 0, 8, 1, 9, 4, 12, 5, 13);
    mixed[i + 1] = __builtin_shufflevector(rows[i], rows[i + 1], 2, 10, 3, 11, 6, 14, 7, 15);
  }
  for (int i = 0; i < lanes; i += 2) {
    const int first = i / 4 * 4 + i / 2 % 2;
    rows[i] = __builtin_shufflevector(mixed[first], mixed[first + 2], 0, 1, 8, 9, 4, 5, 12, 13);
    rows[i + 1] = __builtin_shufflevector(mixed[first], mixed[first + 2], 2, 3, 10, 11, 6, 7, 14, 15);
  }
  for (int i = 0; i < lanes / 2; ++i) {
    *reinterpret_cast<Lanes*>(to + i * to_stride) =
        __builtin_shufflevector(rows[i], rows[i + 4], 0, 1, 2, 3, 8, 9, 10, 11);
    *reinterpret_cast<Lanes*>(to + (i + 4) * to_stride) =
        __builtin_shufflevector(rows[i], rows[i + 4], 4, 5, 6, 7, 12, 13, 14, 15);
  }
}

/// The same for a matrix whose sides are at least that long. The last squares overlap those before them.
void transpose_matrix(const float* from, int rows, int columns, float* to) {
  for (int top = 0; top < rows; top += lanes) {
    const std::int64_t row = std::min(top, rows - lanes);
    for (int left = 0; left < columns; left += lanes) {
      const std::int64_t column = std::min(left, columns - lanes);
      transpose_square(from + row * columns + column, columns, to + column * rows + row, rows);
    }
  }
}

/// One output of `Vectors` times `lanes` lines that lie side by side. The sums stay in registers.
template <int Vectors>
void weigh_block(const float* weights, int count, const float* from, std::int64_t stride, float* to) {
  Lanes sums[Vectors] = {};
  for (int tap = 0; tap < count; ++tap, from += stride) {
    for (int i = 0; i < Vectors; ++i) sums[i] += weights[tap] * reinterpret_cast<const Lanes*>(from)[i];
  }
  for (int i = 0; i < Vectors; ++i) reinterpret_cast<Lanes*>(to)[i] = sums[i];
}

/// The same for any number of lines.
void weigh_lines(const compute::Taps& taps, int output, const float* lines, std::int64_t stride, int width, float* to) {
  const compute::Taps::Span span = taps.spans[output];
  const float* weights = taps.weights + span.weights;
  const float* from = lines + span.first * stride;
  const auto in_blocks_of = [&]<int Vectors>() {
    for (int left = 0; left < width; left += Vectors * lanes) {
      const int x = std::min(left, width - Vectors * lanes);
      weigh_block<Vectors>(weights, span.count, from + x, stride, to + x);
    }
  };
  if (width >= 4 * lanes) return in_blocks_of.operator()<4>();
  if (width >= lanes) return in_blocks_of.operator()<1>();
  for (int x = 0; x < width; ++x) to[x] = taps.apply(output, lines + x, stride);
}

/// Rows are turned into columns, so many at a time, and back.
constexpr int rows_at_once = 4 * lanes;

TESSERA_VECTORISED void sweep_along_rows(const Sweep sweep, std::int64_t begin, std::int64_t end) {
  const int inputs = sweep.size.x;
  const int outputs = sweep.outputs;
  thread_local std::vector<float> room;
  room.resize(std::size_t{rows_at_once} * (inputs + outputs));
  float* columns = room.data();
  float* results = columns + std::int64_t{rows_at_once} * inputs;
  for (std::int64_t row = begin; row < end; row += rows_at_once) {
    const auto rows = static_cast<int>(std::min<std::int64_t>(rows_at_once, end - row));
    const float* from = sweep.from + row * inputs;
    float* to = sweep.to + row * outputs;
    if (std::min({rows, inputs, outputs}) < lanes) {
      for (std::int64_t i = 0; i < rows; ++i) {
        for (int x = 0; x < outputs; ++x) to[i * outputs + x] = sweep.taps.apply(x, from + i * inputs, 1);
      }
      continue;
    }
    transpose_matrix(from, rows, inputs, columns);
    for (int x = 0; x < outputs; ++x) weigh_lines(sweep.taps, x, columns, rows, rows, results + std::int64_t{x} * rows);
    transpose_matrix(results, outputs, rows, to);
  }
}

TESSERA_VECTORISED void sweep_across_rows(const Sweep sweep, std::int64_t begin, std::int64_t end) {
  const Extent size = sweep.extent();
  for (std::int64_t row = begin; row < end; ++row) {
    const Voxel start = size.row_start(row);
    weigh_lines(sweep.taps, start.y, sweep.line(start), size.x, size.x, sweep.to + row * size.x);
  }
}

/// A stretch of every slice of one volume, so that those which the next output needs are still in the cache. They are
/// copied together first: slices of a size like 256² would all fall into the same few places of the cache.
TESSERA_VECTORISED void sweep_across_slices(const Sweep sweep, std::int64_t volume, std::int64_t first, int width) {
  const std::int64_t slice = sweep.size.stride(2);
  const std::int64_t stride = width + 2 * lanes;
  const float* from = sweep.from + volume * sweep.size.count() + first;
  float* to = sweep.to + volume * sweep.outputs * slice + first;
  thread_local std::vector<float> room;
  room.resize(std::max<std::size_t>(room.size(), stride * sweep.size.z));
  float* together = room.data();
  for (int z = 0, copied = 0; z < sweep.outputs; ++z) {
    for (; copied < sweep.taps.spans[z].first + sweep.taps.spans[z].count; ++copied)
      std::copy_n(from + copied * slice, width, together + copied * stride);
    weigh_lines(sweep.taps, z, together, stride, width, to + z * slice);
  }
}

}  // namespace

void sweep_on_cpu(const Sweep& sweep, const std::stop_token& stop) {
  const Extent size = sweep.extent();
  if (sweep.axis < 2) {
    const auto sweep_rows = sweep.axis == 0 ? sweep_along_rows : sweep_across_rows;
    const auto grain = ceil_div<std::int64_t>(CpuTeam{size}.grain(), rows_at_once) * rows_at_once;
    return parallel_for(
        size.rows(), grain, [&](std::int64_t begin, std::int64_t end) { sweep_rows(sweep, begin, end); }, stop);
  }
  const std::int64_t slice = size.stride(2);
  const std::int64_t width = std::clamp<std::int64_t>(slice / 32 / rows_at_once, 2, 32) * rows_at_once;
  const std::int64_t stretches = ceil_div(slice, width);
  const auto sweep_stretch = [&](std::int64_t i) {
    const std::int64_t first = i % stretches * width;
    sweep_across_slices(sweep, i / stretches, first, static_cast<int>(std::min(width, slice - first)));
  };
  parallel_each(stretches * sweep.components, 1, sweep_stretch, stop);
}

}  // namespace tessera::registration
