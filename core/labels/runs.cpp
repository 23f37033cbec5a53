#include "core/labels/runs.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>

#include "core/cpu/parallel.hpp"
#include "core/cpu/vectorised.hpp"
#include "core/image/crop.hpp"
#include "core/labels/grouped_runs.hpp"

namespace tessera {
namespace {

constexpr std::int64_t runs_in_piece = 16384;

/// What `add_row(row, runs)` finds in each row, in parallel.
template <class AddRow>
Runs gathered(Extent size, const AddRow& add_row) {
  const std::int64_t grain = 4 * rows_per_piece(size.x);
  std::vector<Runs> pieces(ceil_div(size.rows(), grain));
  parallel_for(size.rows(), grain, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t row = begin; row < end; ++row) add_row(row, pieces[begin / grain]);
  });
  std::size_t count = 0;
  for (const Runs& piece : pieces) count += piece.size();
  Runs runs;
  runs.reserve(count);
  for (const Runs& piece : pieces) runs.insert(runs.end(), piece.begin(), piece.end());
  return runs;
}

template <class T>
TESSERA_VECTORISED int count_unequal(const T* first, const T* second, int count) {
  int unequal = 0;
  for (int i = 0; i < count; ++i) unequal += first[i] != second[i] ? 1 : 0;
  return unequal;
}

/// There must be some.
Box box_around_few(std::span<const LabelRun> runs, Extent grid) {
  Voxel low = grid.voxel(runs.front().first);
  Voxel high = grid.voxel(runs.back().first);
  for (RunPlaces places(grid); const LabelRun& run : runs) {
    const Voxel at = places.of(run);
    low = {std::min(low.x, at.x), std::min(low.y, at.y), low.z};
    high = {std::max(high.x, at.x + run.count - 1), std::max(high.y, at.y), high.z};
  }
  return {low, {high.x - low.x + 1, high.y - low.y + 1, high.z - low.z + 1}};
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
  const GroupedRuns grouped(labels);
  RunsByLabel shapes;
  for (const Label label : grouped.labels()) shapes.emplace_hint(shapes.end(), label, Runs());
  grouped.for_each(
      [&](std::int64_t i) { shapes.at(grouped.labels()[i]).assign(grouped.runs(i).begin(), grouped.runs(i).end()); });
  return shapes;
}

RunsByLabel runs_by_label(std::span<const LabelRun> runs) {
  std::vector<RunsByLabel> pieces(ceil_div(std::ssize(runs), runs_in_piece));
  parallel_for(std::ssize(runs), runs_in_piece, [&](std::int64_t begin, std::int64_t end) {
    RunsByLabel& own = pieces[begin / runs_in_piece];
    for (const LabelRun& run : runs.subspan(begin, end - begin)) own[run.label].push_back(run);
  });
  std::map<Label, std::vector<const Runs*>> parts;
  for (const RunsByLabel& piece : pieces) {
    for (const auto& [label, own] : piece) parts[label].push_back(&own);
  }
  RunsByLabel shapes;
  std::vector<RunsByLabel::iterator> places;
  for (const auto& entry : parts) places.push_back(shapes.emplace_hint(shapes.end(), entry.first, Runs()));
  parallel_each(std::ssize(places), 1, [&](std::int64_t i) {
    auto& [label, whole] = *places[i];
    std::size_t count = 0;
    for (const Runs* part : parts.at(label)) count += part->size();
    whole.reserve(count);
    for (const Runs* part : parts.at(label)) whole.insert(whole.end(), part->begin(), part->end());
  });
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
    thread_local std::vector<Label> both;
    both.resize(std::size_t{2} * width);
    Label* was = both.data();
    Label* is = was + width;
    read_labels(before, row * width, width, was);
    read_labels(after, row * width, width, is);
    for (int x = 0, end = 0; x < width; x = end) {
      const bool changed = was[x] != is[x];
      while (end < width && is[end] == is[x] && (was[end] != is[end]) == changed) ++end;
      if (changed) runs.push_back({row * width + x, end - x, is[x]});
    }
  });
}

std::int64_t count_changes(const Image& before, const Image& after) {
  if (before.type() != after.type()) return voxels_in(changes_between(before, after));
  if (before.bytes().data() == after.bytes().data()) return 0;
  std::atomic<std::int64_t> count = 0;
  with_labels(before, [&]<class T>(std::span<const T> was) {
    const auto is = after.samples<T>();
    parallel_for(std::ssize(was), 1 << 18, [&](std::int64_t begin, std::int64_t end) {
      count += count_unequal(&was[begin], &is[begin], static_cast<int>(end - begin));
    });
  });
  return count;
}

std::int64_t voxels_in(const Runs& runs) {
  std::int64_t voxels = 0;
  for (const LabelRun& run : runs) voxels += run.count;
  return voxels;
}

Box box_around(const Runs& runs, Extent grid) {
  if (runs.empty()) return {};
  if (std::ssize(runs) <= runs_in_piece) return box_around_few(runs, grid);
  std::vector<Box> pieces(ceil_div(std::ssize(runs), runs_in_piece));
  parallel_for(std::ssize(runs), runs_in_piece, [&](std::int64_t begin, std::int64_t end) {
    pieces[begin / runs_in_piece] = box_around_few(std::span(runs).subspan(begin, end - begin), grid);
  });
  Box all;
  for (const Box piece : pieces) all = joined(all, piece);
  return all;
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
  for (RunPlaces places(grid); const LabelRun& run : runs) {
    const Voxel at = box.inner(places.of(run));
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
    parallel_for(std::ssize(runs), 1024, [&](std::int64_t begin, std::int64_t end) {
      for (const LabelRun& run : std::span(runs).subspan(begin, end - begin))
        std::fill_n(reinterpret_cast<T*>(bytes) + run.first, run.count, static_cast<T>(run.label));
    });
  });
}

}  // namespace tessera
