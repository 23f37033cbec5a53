#pragma once

#include <string>
#include <vector>

#include "core/labels/grouped_runs.hpp"

namespace tessera {

/// Measures of the labels of a 2D image.
struct Attributes {
  /// `pixels`; area and perimeter with their units; `compactness` (perimeter over the root of the area, in pixels),
  /// `smoothness` (perimeter over that of the box), `elongation` (the ratio of the ellipse's axes), `box_fill`;
  /// on a date of a series `clear_pixels`; `mean_N` and `std_N` for each band; and the same again by the names of the
  /// bands that have one.
  std::vector<std::string> columns;
  std::vector<Label> labels;  ///< Those that have pixels, ascending.
  Scratch<double> values;

  std::span<const double> row(std::size_t index) const {
    return {values.data() + index * columns.size(), columns.size()};
  }
};

/// `image` lies on the grid of `labels`. Its pixels with no data count towards shape, but not towards means.
/// Labels that overlap are each measured whole.
Attributes measure_labels(const Image& labels, const Image& image);
/// The same with the runs of the labels at hand.
Attributes measure_labels(const Image& labels, const GroupedRuns& runs, const Image& image);

}  // namespace tessera
