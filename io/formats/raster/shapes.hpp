// From labels to the outlines of features.
#pragma once

#include "core/labels/grouped_runs.hpp"
#include "core/labels/smooth_outlines.hpp"
#include "io/formats/raster/raster.hpp"

namespace tessera::io::gdal {

/// A shell and then its holes.
using Rings = std::vector<Line>;

/// Where outlines go, and in what form. However they are generalised they are valid, and neighbours neither overlap
/// nor part.
struct OutlineStyle {
  std::array<double, 6> place;  ///< A geotransform.
  /// That still holds after a reprojection: neighbours then have the same points along a border.
  bool to_be_reprojected = false;
  Generalisation how{};
};

/// Features whose outlines are made when they are asked for, so that not all are in memory at once.
struct Outlines {
  std::vector<Label> labels;  ///< Of each feature.
  bool in_one_part = true;    ///< Each is.
  /// A feature's polygons in their place, with the first point of each ring repeated. Any thread may call it.
  std::function<std::vector<Rings>(std::size_t feature)> polygons_of;
};

/// A feature for each label of a 2D image, in ascending order. The runs must outlive them.
Outlines outlines_of_labels(const Image& labels, const GroupedRuns& runs, const OutlineStyle& style,
                            const std::stop_token& stop);

/// The same for these labels of an image in which some lie under others, each whole.
Outlines outlines_of_overlapping(const Image& labels, const std::vector<Label>& present, const OutlineStyle& style,
                                 const std::stop_token& stop);

/// A feature for each 4-connected part of each label.
Outlines outlines_of_patches(const Image& labels, const OutlineStyle& style, const std::stop_token& stop);

}  // namespace tessera::io::gdal
