// Cleaning up and comparing labels, by looking at every pair of voxels.
#pragma once

#include <vector>

#include "core/image/geometry.hpp"
#include "core/labels/label_image.hpp"

namespace tessera::reference {

struct LabelGrid {
  Extent size;
  Vec3 sides;
  std::vector<Label> labels;

  double distance(std::int64_t a, std::int64_t b) const;
};

std::vector<Label> with_margin(const LabelGrid& grid, double margin);
std::vector<Label> with_holes_filled(const LabelGrid& grid, Label label);
/// Without the islands of fewer voxels than this, and if asked, without all but each label's largest.
std::vector<Label> without_islands(const LabelGrid& grid, int least, bool only_largest);
/// How much of a label each voxel has after a Gaussian blur.
std::vector<double> blurred_share(const LabelGrid& grid, Label label, double sigma);
/// From each surface voxel of a label in either grid to the nearest in the other, sorted.
std::vector<double> surface_distances(const LabelGrid& first, const LabelGrid& second, Label label);

}  // namespace tessera::reference
