// Labels as runs of voxels, with which the cost of an operation follows their surface and not the grid.
#pragma once

#include <bit>
#include <cstring>
#include <map>
#include <vector>

#include "core/image/crop.hpp"
#include "core/labels/bit_volume.hpp"
#include "core/labels/label_sums.hpp"

namespace tessera {

/// Voxels that follow one another in storage.
struct LabelRun {
  std::int64_t first = 0;
  std::int32_t count = 0;
  Label label = 0;

  bool operator==(const LabelRun&) const = default;
};

/// In rising order, each within one row.
using Runs = std::vector<LabelRun>;

/// The runs of each label that has any.
using RunsByLabel = std::map<Label, Runs>;

/// Gives the first voxels of runs. It divides only when a run is not in the row of the last or in the next.
class RunPlaces {
 public:
  explicit RunPlaces(Extent grid) : grid_(grid) {}

  Voxel of(const LabelRun& run) {
    const std::int64_t x = run.first - row_start_;
    if (x >= grid_.x && x < 2L * grid_.x && at_.y + 1 < grid_.y) {
      ++at_.y;
      row_start_ += grid_.x;
    } else if (x < 0 || x >= grid_.x) {
      at_ = grid_.voxel(run.first);
      row_start_ = run.first - at_.x;
    }
    return {static_cast<int>(run.first - row_start_), at_.y, at_.z};
  }

 private:
  Extent grid_;
  Voxel at_;
  std::int64_t row_start_ = 0;
};

/// Where the run that starts at `x` ends.
template <class T>
int end_of_run(const T* row, int x, int width) {
  constexpr int in_word = sizeof(std::uint64_t) / sizeof(T);
  // Values are all alike if they equal themselves moved by one, which is tested for many at a time.
  int end = x + 1;
  if (x == 0 && std::memcmp(row, row + 1, (width - 1) * sizeof(T)) == 0) return width;
  for (; end + in_word <= width; end += in_word) {
    std::uint64_t before = 0;
    std::uint64_t here = 0;
    std::memcpy(&before, row + end - 1, sizeof before);
    std::memcpy(&here, row + end, sizeof here);
    if (before != here) return end + std::countr_zero(before ^ here) / static_cast<int>(8 * sizeof(T));
  }
  while (end < width && row[end] == row[x]) ++end;
  return end;
}

/// The voxels that are not 0.
Runs runs_of(const Image& labels);
RunsByLabel runs_by_label(const Image& labels);

/// The same for runs of any labels.
RunsByLabel runs_by_label(std::span<const LabelRun> runs);
/// The same for an image of a box of a larger grid, in the offsets of that grid.
RunsByLabel runs_by_label(const Image& labels, Voxel corner, Extent grid);

/// The voxels whose value passes `inside`, which lie within the offsets of `sums`.
Runs runs_where(const Image& labels, const std::function<bool(Label)>& inside, const LabelSums& sums);

/// The voxels that differ between two label images of one size, with the labels that they have `after`.
Runs changes_between(const Image& before, const Image& after);

/// How many those are.
std::int64_t count_changes(const Image& before, const Image& after);

std::int64_t voxels_in(const Runs& runs);

/// The smallest box that holds the runs; it has no voxels if there are none.
Box box_around(const Runs& runs, Extent grid);

/// The parts of the runs that lie inside a box.
Runs clipped(const Runs& runs, Box box, Extent grid);

/// Runs that lie inside a box as a set of the box's size, and the other way round.
BitVolume bits_of(const Runs& runs, Box box, Extent grid);
Runs runs_of(const BitVolume& set, Voxel corner, Extent grid, Label label);

/// Writes runs into a label image, whose sample type must hold their labels.
void paint_runs(Image& labels, const Runs& runs);

}  // namespace tessera
