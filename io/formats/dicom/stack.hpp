#pragma once

#include "core/task/context.hpp"
#include "io/formats/dicom/slice.hpp"

namespace tessera::io {

/// Slices that form one image: of one series, size, orientation and echo.
struct Stack {
  /// By rising position along the normal, and at each position in time order. Only in a segmentation do the positions
  /// have different numbers of slices.
  std::vector<std::vector<Slice>> positions;
  bool ragged = false;  ///< It is one part of a series that had to be split.
  int echo = 0;         ///< From 1, or 0 if the series does not count them.

  const Slice& first() const { return positions[0][0]; }
  bool is_segmentation() const { return !first().file->metadata.segments.empty(); }
  Extent size() const { return {first().columns, first().rows, static_cast<int>(positions.size())}; }
  int frames() const { return is_segmentation() ? 1 : static_cast<int>(positions[0].size()); }
  /// Along the normal, from the first position.
  double height(std::size_t position) const {
    return dot(positions[position][0].origin() - first().origin(), first().normal());
  }
  /// Steps come from the positions, so gantry tilt is kept as shear.
  Geometry geometry() const;
  bool is_uneven() const;
  /// With the warnings that the headers call for.
  Metadata metadata() const;
};

/// Copies of a slice are dropped in favour of the one that comes first. Slices with no position are stacked only with
/// the frames of their own file, and those that make a series ragged become an image of their own.
std::vector<Stack> group_into_stacks(std::vector<Slice> slices);

/// Repeated positions become frames, and uneven slices are interpolated onto even ones.
Image read_stack(const Stack& stack, Context& context);

/// Labels on the smallest grid that holds the frames, each placed by its position.
Image read_segmentation(const Stack& stack, Context& context);

}  // namespace tessera::io
