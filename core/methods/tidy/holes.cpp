// Only what lies between two runs of a row can be enclosed, and such gaps are few. So only they are joined up.
#include "core/methods/tidy/holes.hpp"

#include <algorithm>
#include <span>

#include "core/compute/union_find.hpp"
#include "core/cpu/parallel.hpp"

namespace tessera::tidy {

namespace {

/// The voxels from `first` up to `end`.
struct RowGap {
  std::int64_t first, end;
};

std::int64_t end_of(const LabelRun& run) { return run.first + run.count; }

std::vector<RowGap> gaps_within_rows(const Runs& runs, int width) {
  std::vector<RowGap> gaps;
  std::int64_t row_end = 0;
  for (std::size_t i = 0; i < runs.size(); ++i) {
    if (runs[i].first >= row_end) {
      row_end = runs[i].first < row_end + width ? row_end + width : (runs[i].first / width + 1) * width;
    } else if (end_of(runs[i - 1]) < runs[i].first) {
      gaps.push_back({end_of(runs[i - 1]), runs[i].first});
    }
  }
  return gaps;
}

/// Whether some voxels of a row reach before its first run or beyond its last, and so to the border.
bool reaches_row_end(RowGap gap, const Runs& runs, int width) {
  const std::int64_t start = gap.first / width * width;
  const auto first = std::ranges::lower_bound(runs, start, {}, &LabelRun::first);
  const auto after = std::ranges::lower_bound(first, runs.end(), start + width, {}, &LabelRun::first);
  return first == after || gap.first < first->first || gap.end > end_of(after[-1]);
}

/// For rows that are longer than one voxel.
Runs enclosed_gaps(const Runs& runs, Extent grid, bool by_slice) {
  const std::vector<RowGap> gaps = gaps_within_rows(runs, grid.x);
  const auto outside = static_cast<std::uint32_t>(gaps.size());
  std::vector<std::uint32_t> parents(gaps.size() + 1);
  std::iota(parents.begin(), parents.end(), 0U);
  const AtomicUnionFind spaces{parents.data()};
  const auto join_across = [&](std::uint32_t own, int axis, int side) {
    const int next = grid.voxel(gaps[own].first)[axis] + side;
    const RowGap moved{gaps[own].first + side * grid.stride(axis), gaps[own].end + side * grid.stride(axis)};
    if (next < 0 || next >= grid[axis] || reaches_row_end(moved, runs, grid.x)) spaces.join(own, outside);
    if (side > 0 || next < 0) return;
    auto other = std::ranges::upper_bound(gaps, moved.first, {}, &RowGap::end);
    for (; other->first < moved.end; ++other) spaces.join(own, other - gaps.begin());
  };
  parallel_each(outside, 1024, [&](std::int64_t own) {
    for (int axis = 1; axis < (by_slice ? 2 : 3); ++axis) {
      if (grid[axis] == 1) continue;
      join_across(own, axis, -1);
      join_across(own, axis, 1);
    }
  });

  Runs holes;
  for (std::uint32_t own = 0; own < outside; ++own) {
    if (spaces.find(own) != spaces.find(outside))
      holes.push_back({gaps[own].first, static_cast<std::int32_t>(gaps[own].end - gaps[own].first), runs[0].label});
  }
  return holes;
}

}  // namespace

Runs holes_in(const Runs& runs, Extent grid, bool by_slice) {
  if (grid.x > 1) return enclosed_gaps(runs, grid, by_slice);
  if (grid.y == 1 && by_slice) return {};
  // The same voxels in the same order, with the next axis as their rows.
  Runs voxels;
  for (const LabelRun& hole : enclosed_gaps(runs, grid.y > 1 ? Extent{grid.y, 1, grid.z} : Extent{grid.z}, by_slice)) {
    for (int i = 0; i < hole.count; ++i) voxels.push_back({hole.first + i, 1, hole.label});
  }
  return voxels;
}

}  // namespace tessera::tidy
