#pragma once

#include <QPointF>
#include <QSize>

#include "core/document/rasterise.hpp"
#include "core/document/workspace.hpp"
#include "core/view/slice_plane.hpp"

namespace tessera::ui {

/// What a slice view looks at, without the widget, so that a figure can be drawn from it on any thread.
struct SliceViewState {
  std::vector<const Layer*> family;  ///< An opened image and then its layers, which must outlive this.
  Orientation orientation = Orientation::axial;
  bool beside = false;  ///< It is the second of a pair, and draws the images that are set beside.
  std::optional<ObliqueAxes> turn{};
  Vec3 crosshair{};
  Camera camera{};
  QSize size{};  ///< In a widget's coordinates, which on a dense screen are coarser than its pixels.

  /// The layers of other maps that are drawn too; or beside, the other image's own labels.
  std::vector<const Layer*> neighbours{};

  const Layer& source() const { return *family.front(); }
  SlicePlane plane() const { return {source().image, orientation, turn}; }
  Viewport viewport() const;
  /// The same picture with `density` pixels to each of its own.
  Viewport viewport(double density) const;
  QPointF position_of(Vec3 world) const;
  /// The voxels of the source that it shows.
  Slab sheet() const { return {source().image.geometry(), crosshair, plane().normal()}; }
  /// A stroke that keeps to those.
  Stroke flat_stroke(Vec3 from, Vec3 to, double diameter) const;

  /// Those of the family that it draws, in order.
  std::vector<const Layer*> layers() const;
  /// The same with the neighbours.
  std::vector<const Layer*> drawn() const;
  /// The image that the user means here: the layer `current` unless that is hidden or covered, and else the topmost.
  const Layer& image_meant(LayerId current) const;
  /// The other study that it shows, if that is linked.
  const Layer* linked() const;
  /// From the source's world to that of the linked study, if there is one.
  Affine placement() const;

  /// A measurement of the source in the source's world, if it belongs in this view, slice and frame.
  std::optional<Measurement> seen(const Measurement& measurement) const;
};

/// Whether it is an image that is drawn opaque.
bool covers_all_under_it(const Layer& layer);

}  // namespace tessera::ui
