#pragma once

#include <functional>

#include "core/document/document.hpp"
#include "core/view/slice_renderer.hpp"

namespace tessera {

/// Where each opened image is being looked at: its crosshair, the cameras of its views, and any oblique planes (MPR).
/// Unless they name another, the members are about the image on show.
class Navigation {
 public:
  /// `on_show` gives that image, or null. `moved` is called whenever the views must be drawn again.
  Navigation(const Document& document, std::function<const Layer*()> on_show, std::function<void()> moved)
      : document_(document), on_show_(std::move(on_show)), moved_(std::move(moved)) {}

  /// What is saved with the work, by opened image.
  std::map<LayerId, Viewing> viewing;

  /// The crosshair: a voxel of the source.
  Voxel cursor() const;
  Vec3 cursor_world() const { return crosshair_of(source_id()); }
  /// That of any opened image.
  Vec3 crosshair_of(LayerId source) const;
  void move_cursor(Voxel to);
  /// To the nearest voxel; on turned planes to the very place, unless that is outside the image.
  void move_cursor_to(Vec3 world);
  /// Moves it there, and brings it into every view.
  void go_to(Vec3 world);
  /// Whether it has been put somewhere, and is not just in the middle.
  bool is_placed() const { return viewing_of(source_id()).cursor.has_value(); }
  /// Pans the views that are zoomed in, so that the crosshair is in their middle.
  void centre_on_cursor();

  /// The planes of the views, unless they are the source's stored slices.
  std::optional<ObliqueAxes> turn() const;
  bool can_turn() const;
  /// In views that are zoomed or panned, the crosshair keeps its place.
  void set_turn(const std::optional<ObliqueAxes>& turn);

  Camera& camera(Orientation orientation) { return viewing[source_id()].cameras[static_cast<int>(orientation)]; }

  /// The pixels of the source that the view across its stored slices shows.
  std::optional<Rectangle> area_in_view() const;
  void set_slice_viewport(const Viewport& viewport) { slice_viewport_ = viewport; }

 private:
  const Layer* source() const { return on_show_(); }
  LayerId source_id() const { return source() ? source()->id : 0; }
  Viewing viewing_of(LayerId source) const;
  /// From the middle of a view that is not panned to the crosshair, along the view's right and down.
  std::array<double, 2> cursor_in_plane(const SlicePlane& plane) const;

  const Document& document_;
  std::function<const Layer*()> on_show_;
  std::function<void()> moved_;
  Viewport slice_viewport_;
};

}  // namespace tessera
