#pragma once

#include "core/document/pick.hpp"
#include "core/document/threshold.hpp"
#include "core/view/picture.hpp"
#include "core/view/slice_plane.hpp"

namespace tessera {

/// The labels to draw brighter than the rest.
struct Highlight {
  Selection selected;
  std::optional<Pick> hovered;

  bool operator==(const Highlight&) const = default;
};

/// Draws the visible layers, given in drawing order. Each is placed by its own geometry; images are interpolated and
/// labels are not. Labels made by hand replace the labels under them, so the lines inside a merged region vanish.
Picture render_slice(const std::vector<const Layer*>& layers, const Viewport& viewport,
                     const Highlight& highlight = {});

/// The three slices through the middle of the labels (or one, in 2D): the first layer alone, and below that with the
/// others. A `detail` gets a third row.
Picture render_overview(const std::vector<const Layer*>& layers, const Layer* detail = nullptr);

/// One axial slice through the middle of the labels.
Picture render_thumbnail(const std::vector<const Layer*>& layers, int side);

/// The voxels that a threshold takes, in one colour, and nothing elsewhere.
Picture render_threshold(const Image& values, const Threshold& threshold, Colour colour, const Viewport& viewport);

}  // namespace tessera
