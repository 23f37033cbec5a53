#include "core/labels/runs.hpp"

#include <algorithm>
#include <cstring>

#include "core/cpu/parallel.hpp"

namespace tessera {
namespace {

/// Where the run that starts at `x` ends.
template <class T>
int end_of_run(const T* row, int x, int width) {
  constexpr int block = 32;
  // Values are all alike if they equal themselves moved by one, which the library tests many at a time.
  const auto alike = [&](int first, int count) {
    return std::memcmp(row + first - 1, row + first, count * sizeof(T)) == 0;
  };
  int end = x + 1;
  if (x == 0 && alike(end, width - end)) return width;
  while (end + block <= width && row[end] == row[x] && alike(end, block)) end += block;
  while (end < width && row[end] == row[x]) ++end;
  return end;
}

/// What `add_row(row, runs)` finds in each row, in parallel.
template <class AddRow>
Runs gathered(Extent size, const AddRow& add_row) {
  const std::int64_t grain = 4 * rows_per_piece(size.x);
  std::vector<Runs> pieces(ceil_div(size.rows(), grain));
  parallel_for(size.rows(), grain, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t row = begin; row < end; ++row) add_row(row, pieces[begin / grain]);
  });
  Runs runs;
  for (const Runs& piece : pieces) runs.insert(runs.end(), piece.begin(), piece.end());
  return runs;
}

}  // namespace

Runs runs_of(const Image& labels) {
  const int width = labels.size().x;
  return with_labels(labels, [&](auto samples) {
    return gathered(labels.size(), [&](std::int64_t row, Runs& runs) {
      const auto* values = &samples[row * width];
      for (int x = 0, end = 0; x < width; x = end) {
        end = end_of_run(values, x, width);
        if (values[x] != 0) runs.push_back({row * width + x, end - x, values[x]});
      }
    });
  });
}

RunsByLabel runs_by_label(const Image& labels) {
  RunsByLabel shapes;
  for (const LabelRun& run : runs_of(labels)) shapes[run.label].push_back(run);
  return shapes;
}

RunsByLabel runs_by_label(const Image& labels, Voxel corner, Extent grid) {
  const Box box{corner, labels.size()};
  RunsByLabel shapes = runs_by_label(labels);
  for (auto& [label, runs] : shapes) {
    for (LabelRun& run : runs) run.first = grid.offset(box.outer(box.size.voxel(run.first)));
  }
  return shapes;
}

Runs runs_where(const Image& labels, const std::function<bool(Label)>& inside, const LabelSums& sums) {
  const int width = labels.size().x;
  Runs runs;
  with_labels(labels, [&](auto samples) {
    for (std::int64_t start = sums.begin / width * width; start < sums.end; start += width) {
      const auto* values = &samples[start];
      for (int x = 0, end = 0; x < width; x = end) {
        end = end_of_run(values, x, width);
        if (values[x] != 0 && inside(values[x])) runs.push_back({start + x, end - x, values[x]});
      }
    }
  });
  return runs;
}

Runs changes_between(const Image& before, const Image& after) {
  const int width = before.size().x;
  const std::size_t row_bytes = std::size_t{1} * width * sample_size(before.type());
  const std::byte* old_bytes = before.bytes().data();
  const std::byte* new_bytes = after.bytes().data();
  return gathered(before.size(), [&](std::int64_t row, Runs& runs) {
    if (before.type() == after.type() &&
        std::memcmp(old_bytes + row * row_bytes, new_bytes + row * row_bytes, row_bytes) == 0)
      return;
    std::vector<Label> was(width);
    std::vector<Label> is(width);
    read_labels(before, row * width, width, was.data());
    read_labels(after, row * width, width, is.data());
    for (int x = 0, end = 0; x < width; x = end) {
      const bool changed = was[x] != is[x];
      while (end < width && is[end] == is[x] && (was[end] != is[end]) == changed) ++end;
      if (changed) runs.push_back({row * width + x, end - x, is[x]});
    }
  });
}

std::int64_t voxels_in(const Runs& runs) {
  std::int64_t voxels = 0;
  for (const LabelRun& run : runs) voxels += run.count;
  return voxels;
}

Box box_around(const Runs& runs, Extent grid) {
  if (runs.empty()) return {};
  Voxel low = grid.voxel(runs.front().first);
  Voxel high = grid.voxel(runs.back().first);
  for (const LabelRun& run : runs) {
    const Voxel at = grid.voxel(run.first);
    low = {std::min(low.x, at.x), std::min(low.y, at.y), low.z};
    high = {std::max(high.x, at.x + run.count - 1), std::max(high.y, at.y), high.z};
  }
  return {low, {high.x - low.x + 1, high.y - low.y + 1, high.z - low.z + 1}};
}

Runs clipped(const Runs& runs, Box box, Extent grid) {
  Runs inside;
  for (const LabelRun& run : runs) {
    Voxel at = grid.voxel(run.first);
    const int end = std::min(at.x + run.count, box.corner.x + box.size.x);
    at.x = std::max(at.x, box.corner.x);
    if (at.x < end && box.contains(at)) inside.push_back({grid.offset(at), end - at.x, run.label});
  }
  return inside;
}

BitVolume bits_of(const Runs& runs, Box box, Extent grid) {
  BitVolume set(box.size);
  for (const LabelRun& run : runs) {
    const Voxel at = box.inner(grid.voxel(run.first));
    set.set_run(at.x, at.x + run.count, at.y + std::int64_t{box.size.y} * at.z);
  }
  return set;
}

Runs runs_of(const BitVolume& set, Voxel corner, Extent grid, Label label) {
  const Box box{corner, set.size()};
  return gathered(box.size, [&](std::int64_t row, Runs& runs) {
    const std::int64_t start = grid.offset(box.outer(box.size.row_start(row)));
    set.for_each_run(row, [&](int begin, int end) { runs.push_back({start + begin, end - begin, label}); });
  });
}

void paint_runs(Image& labels, const Runs& runs) {
  std::byte* bytes = labels.writable_bytes().data();
  with_labels(labels, [&]<class T>(std::span<const T>) {
    parallel_for(std::ssize(runs), 4096, [&](std::int64_t begin, std::int64_t end) {
      for (const LabelRun& run : std::span(runs).subspan(begin, end - begin))
        std::fill_n(reinterpret_cast<T*>(bytes) + run.first, run.count, static_cast<T>(run.label));
    });
  });
}

}  // namespace tessera
