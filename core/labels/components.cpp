#include "core/labels/components.hpp"

#include <algorithm>

#include "core/compute/union_find.hpp"
#include "core/cpu/parallel.hpp"

namespace tessera {

Components::Components(const BitVolume& set) : size_(set.size()), row_starts_(size_.rows() + 1) {
  const std::int64_t rows = size_.rows();
  const std::int64_t grain = std::max<std::int64_t>(rows / 64, rows_per_piece(size_.x));
  const auto for_each_row = [&](const auto& body) { parallel_each(rows, grain, [&](std::int64_t row) { body(row); }); };
  for_each_row([&](std::int64_t row) { set.for_each_run(row, [&](int, int) { ++row_starts_[row + 1]; }); });
  std::partial_sum(row_starts_.begin(), row_starts_.end(), row_starts_.begin());
  runs_.resize(row_starts_.back());
  for_each_row([&](std::int64_t row) {
    Run* run = runs_.data() + row_starts_[row];
    set.for_each_run(row, [&](int begin, int end) { *run++ = {begin, end, 0}; });
  });

  DisjointSets sets(runs_.size());
  const auto join_rows = [&](std::int64_t first, std::int64_t second) {
    for (std::uint32_t a = row_starts_[first], b = row_starts_[second];
         a < row_starts_[first + 1] && b < row_starts_[second + 1];) {
      if (runs_[a].begin < runs_[b].end && runs_[b].begin < runs_[a].end) sets.join(a, b);
      ++(runs_[a].end < runs_[b].end ? a : b);
    }
  };
  // Joins inside one piece of rows touch only its own runs, so pieces work in parallel; their seams follow.
  const auto join_back = [&](std::int64_t begin, std::int64_t end, bool across_seam) {
    for (std::int64_t row = begin, y = begin % size_.y; row < end; ++row, y = y + 1 < size_.y ? y + 1 : 0) {
      if (y > 0 && (row == begin) == across_seam) join_rows(row - 1, row);
      if (row >= size_.y && (row - size_.y < begin) == across_seam) join_rows(row - size_.y, row);
    }
  };
  parallel_for(rows, grain, [&](std::int64_t begin, std::int64_t end) { join_back(begin, end, false); });
  for (std::int64_t row = 0; row < rows; row += grain)
    join_back(row, std::min({rows, row + grain, row + size_.y}), true);

  const auto [component_of, count] = std::move(sets).number();
  for (std::size_t i = 0; i < runs_.size(); ++i) runs_[i].component = component_of[i];
  count_ = count;
}

std::vector<std::int64_t> Components::sizes() const {
  std::vector<std::int64_t> voxels(count_);
  for (const Run& run : runs_) voxels[run.component] += run.end - run.begin;
  return voxels;
}

BitVolume Components::select(const std::vector<bool>& wanted) const {
  BitVolume result(size_);
  for (std::int64_t row = 0; row < size_.rows(); ++row) {
    for (const Run& run : runs(row)) {
      if (wanted[run.component]) result.set_run(run.begin, run.end, row);
    }
  }
  return result;
}

BitVolume largest_component(const BitVolume& set) {
  const Components parts(set);
  const auto sizes = parts.sizes();
  std::vector<bool> wanted(parts.count());
  if (!sizes.empty()) wanted[std::ranges::max_element(sizes) - sizes.begin()] = true;
  return parts.select(wanted);
}

BitVolume without_specks(const BitVolume& set, double fraction) {
  const Components parts(set);
  const auto sizes = parts.sizes();
  const double least = sizes.empty() ? 0 : fraction * static_cast<double>(std::ranges::max(sizes));
  std::vector<bool> wanted(sizes.size());
  for (std::size_t i = 0; i < sizes.size(); ++i) wanted[i] = static_cast<double>(sizes[i]) >= least;
  return parts.select(wanted);
}

BitVolume fill_cavities(const BitVolume& set) {
  const Extent size = set.size();
  const Components gaps(inverted(set));
  const auto at_border = [&](int axis, int first, int last) {
    return size[axis] > 1 && (first == 0 || last == size[axis] - 1);
  };
  std::vector<bool> open(gaps.count());
  for (std::int64_t row = 0; row < size.rows(); ++row) {
    const Voxel at = size.row_start(row);
    for (const Components::Run& run : gaps.runs(row)) {
      if (at_border(0, run.begin, run.end - 1) || at_border(1, at.y, at.y) || at_border(2, at.z, at.z)) {
        open[run.component] = true;
      }
    }
  }
  return inverted(gaps.select(open));
}

}  // namespace tessera
