#pragma once

#include <stop_token>
#include <vector>

#include "core/labels/by_label.hpp"
#include "core/labels/label_image.hpp"

namespace tessera {

/// The size of a label and the intensities under it. Sums can be joined and taken apart as labels are edited.
struct LabelSums {
  std::int64_t voxels = 0;
  std::int64_t measured = 0;  ///< The voxels that have a value.
  double sum = 0, squares = 0;
  std::int64_t begin = 0, end = 0;  ///< No voxel lies outside these offsets, so a search need not either.

  bool operator==(const LabelSums&) const = default;

  /// NaN if no voxel has a value.
  double mean() const;
  /// The population standard deviation.
  double deviation() const;

  LabelSums& operator+=(const LabelSums& other);
  LabelSums& operator-=(const LabelSums& other);
};

/// The sums of the first channel over `count` voxels in a row.
LabelSums sum_voxels(const Image& intensities, std::int64_t first_voxel, std::int64_t count);

using SumsByLabel = ByLabel<LabelSums>;

/// The sums of each label over the first channel of `intensities`. Those of label 0 stay empty.
SumsByLabel sum_labels(const Image& labels, const Image& intensities, const std::stop_token& stop = {});

/// The labels that have voxels, ascending.
std::vector<Label> labels_present(const SumsByLabel& sums);

/// What one voxel measures: a volume in mL, an area for a 2D image, or nothing if the image is not calibrated.
/// On a map it is the pixel in the middle.
struct VoxelMeasure {
  std::string quantity, unit;
  double amount = 0;
};

std::optional<VoxelMeasure> voxel_measure(const Image& image);

/// The sides of a voxel in the unit in which users give lengths: mm for a scan, metres on the ground for a map, and
/// otherwise pixels.
struct VoxelSides {
  Vec3 lengths;
  std::string unit;
};

VoxelSides voxel_sides(const Image& image);

}  // namespace tessera
