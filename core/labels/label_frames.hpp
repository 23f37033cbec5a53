// Labels that differ from frame to frame.
#pragma once

#include <set>

#include "core/base/table.hpp"
#include "core/labels/label_sums.hpp"
#include "core/labels/labels.hpp"
#include "core/labels/runs.hpp"

namespace tessera {

/// The labels of every frame as runs. Frames that are alike share theirs, so memory grows only with what differs.
struct LabelFrames {
  using Frame = std::shared_ptr<const Runs>;
  /// Whether the other frames are tracked from the key frames, and if so from those as they are now.
  enum class Tracking : std::uint8_t { none, current, outdated };

  std::vector<Frame> frames;
  std::map<int, Frame> keys{};  ///< The frames that somebody has drawn or corrected, as they left them.
  Tracking tracking = Tracking::none;

  /// Labels that were not tracked have key frames if some of their frames are empty: all the others.
  static LabelFrames of(const Labels& labels);

  int count() const { return static_cast<int>(frames.size()); }
  /// Those that have a voxel in any frame.
  std::set<Label> labels() const;
  /// All frames, on the grid and in the sample type of `like`.
  Image image(const Image& like) const;
  /// The same with only the key frames filled in.
  Image image_of_keys(const Image& like) const;
  /// Sets a frame by hand, which makes it a key frame.
  void draw(int frame, Runs runs);
  /// Takes labels out of every frame.
  void erase(const std::set<Label>& labels);
};

/// Labels from a file with their frames where those of `series` are. Slices that are as many as the frames of a 2D
/// series become frames, and those of a DICOM segmentation go to the images that they cite.
Image in_frames_of(const Image& series, const Image& labels);

/// What one voxel measures, which without a scale is one pixel or voxel.
VoxelMeasure measure_or_count(const Image& grid);
/// A row for each frame of `series`, counted from `first_number`, with the volume or area of each label in a column.
Table size_curves(const LabelFrames& frames, const Labels& names, const Image& series, int first_number);

/// The frames in which a size is largest and smallest: for a ventricle, end-diastole and end-systole.
struct Contraction {
  int largest_frame = 0, smallest_frame = 0;
  double largest = 0, smallest = 0;

  /// Of several beats it takes the one that is nearest to the key frames.
  static Contraction of(const std::vector<double>& sizes, const std::vector<int>& key_frames);
  /// The ejection fraction, or in 2D the fractional area change, in per cent.
  double per_cent() const { return largest > 0 ? 100 * (1 - smallest / largest) : 0; }
  /// All of it in a line, for labels on this grid.
  std::string words(const Image& grid, int first_number) const;
};

}  // namespace tessera
