#include "core/view/navigation.hpp"

#include <algorithm>

#include "core/image/crop.hpp"

namespace tessera {
namespace {

Voxel cursor_in(const Layer& source, const Viewing& viewing) {
  const Extent size = source.image.size();
  return viewing.cursor.value_or(Voxel{size.x / 2, size.y / 2, size.z / 2});
}

}  // namespace

Voxel Navigation::cursor() const { return source() ? cursor_in(*source(), viewing_of(source_id())) : Voxel(); }

Vec3 Navigation::crosshair_of(LayerId source) const {
  const Layer* layer = document_.find(source);
  if (!layer) return {};
  const Viewing own = viewing_of(source);
  return layer->image.geometry().to_world(centre_of(cursor_in(*layer, own))) + own.offset;
}

void Navigation::move_cursor(Voxel to) {
  if (!source()) return;
  for (int axis = 0; axis < 3; ++axis) to[axis] = std::clamp(to[axis], 0, source()->image.size()[axis] - 1);
  viewing[source_id()].cursor = to;
  viewing[source_id()].offset = {};
  moved_();
}

void Navigation::move_cursor_to(Vec3 world) {
  if (!source()) return;
  const Affine& to_world = source()->image.geometry().to_world;
  const Voxel nearest = nearest_voxel(to_world.inverse()(world));
  if (!turn()) return move_cursor(nearest);
  if (!source()->image.size().contains(nearest)) return;
  viewing[source_id()].cursor = nearest;
  viewing[source_id()].offset = world - to_world(centre_of(nearest));
  moved_();
}

std::array<double, 2> Navigation::cursor_in_plane(const SlicePlane& plane) const {
  const Vec3 way = cursor_world() - plane.fit_through(cursor_world(), 1, 1).centre;
  return {dot(way, plane.right()), dot(way, plane.down())};
}

void Navigation::go_to(Vec3 world) {
  move_cursor_to(world);
  centre_on_cursor();
}

void Navigation::centre_on_cursor() {
  for (const Orientation orientation : orientations) {
    if (camera(orientation).zoom <= 1) continue;
    const SlicePlane plane(source()->image, orientation, turn());
    const auto [right, down] = cursor_in_plane(plane);
    camera(orientation).pan = plane.right() * right + plane.down() * down;
  }
  moved_();
}

std::optional<ObliqueAxes> Navigation::turn() const { return viewing_of(source_id()).turn; }

bool Navigation::can_turn() const {
  return source() && source()->image.size().z > 1 && source()->image.geometry().space == Space::patient;
}

void Navigation::set_turn(const std::optional<ObliqueAxes>& turn) {
  if (!can_turn() || turn == this->turn()) return;
  for (const Orientation orientation : orientations) {
    Vec3& pan = camera(orientation).pan;
    if (camera(orientation).zoom <= 1 && pan == Vec3()) continue;
    const SlicePlane before(source()->image, orientation, this->turn());
    const SlicePlane after(source()->image, orientation, turn);
    const auto [right_before, down_before] = cursor_in_plane(before);
    const auto [right_after, down_after] = cursor_in_plane(after);
    pan = after.right() * (dot(pan, before.right()) + right_after - right_before) +
          after.down() * (dot(pan, before.down()) + down_after - down_before);
  }
  viewing[source_id()].turn = turn;
  if (!turn) viewing[source_id()].offset = {};
  moved_();
}

Viewing Navigation::viewing_of(LayerId source) const {
  return viewing.contains(source) ? viewing.at(source) : Viewing();
}

std::optional<Rectangle> Navigation::area_in_view() const {
  if (!source()) return {};
  const Viewport& view = slice_viewport_;
  const std::array corners{view.world_at(0, 0), view.world_at(view.width, 0), view.world_at(0, view.height),
                           view.world_at(view.width, view.height)};
  return area_around(corners, source()->image);
}

}  // namespace tessera
