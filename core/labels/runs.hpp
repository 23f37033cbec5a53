// Labels as runs of voxels, with which the cost of an operation follows their surface and not the grid.
#pragma once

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
};

/// In rising order, each within one row.
using Runs = std::vector<LabelRun>;

/// The runs of each label that has any.
using RunsByLabel = std::map<Label, Runs>;

/// The voxels that are not 0.
Runs runs_of(const Image& labels);
RunsByLabel runs_by_label(const Image& labels);

/// The same for an image of a box of a larger grid, in the offsets of that grid.
RunsByLabel runs_by_label(const Image& labels, Voxel corner, Extent grid);

/// The voxels whose value passes `inside`, which lie within the offsets of `sums`.
Runs runs_where(const Image& labels, const std::function<bool(Label)>& inside, const LabelSums& sums);

/// The voxels that differ between two label images of one size, with the labels that they have `after`.
Runs changes_between(const Image& before, const Image& after);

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
