// Labels that overlap. An image shows one of them in each voxel, and keeps the rest of each as its covered parts.
#pragma once

#include "core/labels/label_sums.hpp"
#include "core/labels/runs.hpp"

namespace tessera {

/// The voxels of labels that lie under others. They have a grid of their own, so they still hold for an image that has
/// been cropped or padded with its metadata.
struct CoveredParts {
  Extent size;
  Geometry geometry;
  std::shared_ptr<const Provenance> provenance;  ///< That of a segmentation, whose frames know their slices.
  RunsByLabel shapes;
};

/// How a warning starts that says that one image does not show all labels whole.
constexpr std::string_view overlap_warning = "Some labels overlap";

inline bool is_overlap_warning(const std::string& warning) { return warning.starts_with(overlap_warning); }

/// Keeps what `labels` does not show of some shapes on its grid as its covered parts, in place of any that it had.
void keep_covered(Image& labels, const RunsByLabel& shapes);

/// The labels that are partly or wholly covered, with all their voxels on the grid of `labels`.
RunsByLabel covered_shapes(const Image& labels);

/// Every label with all its voxels.
RunsByLabel whole_shapes(const Image& labels);

/// Calls `visit` until it has had every covered label once: with the image, on which some of those have been brought
/// to the top, and with their shapes. Measuring the image and then these gives each label's whole measures.
void for_each_uncovered(const Image& labels, const std::function<void(const Image&, const RunsByLabel&)>& visit);

/// `shown` are the sums of what the image shows of each label. The result counts the covered parts too.
SumsByLabel whole_sums(SumsByLabel shown, const Image& labels, const Image& measured);

/// Labels on another grid with their covered parts. `pull` resamples one image of labels onto it.
Image pulled_whole(const Image& labels, const std::function<Image(const Image&)>& pull);

/// As few images as hold every label whole between them, each with the names of its own. Without overlap, `labels`.
std::vector<Image> whole_layers(const Image& labels);

/// `on_grid_of` for labels, which keep their frames, attributes and covered parts.
Image labels_on_grid_of(const Image& target, const Image& labels);

}  // namespace tessera
