#include "core/image/shaping.hpp"

namespace tessera {
namespace {

/// The part of `vector` along `direction`, or nothing if that has no length.
Vec3 part_along(Vec3 vector, Vec3 direction) {
  return length(direction) > 0 ? direction * (dot(vector, direction) / dot(direction, direction)) : Vec3();
}

void reshape_ellipse(Measurement& ellipse, int point, Vec3 to, const ViewAxes& view) {
  const Vec3 centre = ellipse.points[0];
  if (point == 0) {
    for (Vec3& one : ellipse.points) one = one + (to - centre);
    return;
  }
  // The other axis tells this one's direction, also while this has no length.
  const Vec3 other = ellipse.points[3 - point] - centre;
  ellipse.points[point] =
      centre + (length(other) > 0 ? part_along(to - centre, cross(other, view.normal())) : to - centre);
}

void reshape_diameters(Measurement& lesion, int point, Vec3 to, const ViewAxes& view) {
  auto& [first, second, third] = lesion.points;
  if (point < 2) lesion.points[point] = to;
  const Vec3 across = cross(second - first, view.normal());
  if (length(across) == 0) return;
  if (point >= 2) {
    Vec3& moved = point == 2 ? third : lesion.far_end;
    Vec3& other = point == 2 ? lesion.far_end : third;
    moved = to;
    other = to + part_along(other - to, across);
    return;
  }
  // The second keeps its middle and its length.
  const Vec3 middle = (third + lesion.far_end) * 0.5;
  const Vec3 was = lesion.far_end - middle;
  const Vec3 half = unit(across) * std::copysign(length(was), dot(was, across));
  third = middle - half;
  lesion.far_end = middle + half;
}

}  // namespace

void draw_out(Measurement& measurement, Vec3 to, const ViewAxes& view) {
  using enum Measurement::Kind;
  auto& [first, second, third] = measurement.points;
  if (measurement.kind == ellipse) {
    second = first + part_along(to - first, view.right);
    third = first + part_along(to - first, view.down);
  } else if (measurement.kind == angle) {
    // The corner stays, and the other arm starts at a right angle.
    first = to;
    third = second + cross(to - second, view.normal());
  } else {
    second = to;
  }
  if (measurement.kind != diameters) return;
  third = (first + second) * 0.5;
  measurement.far_end = third;
}

bool lacks_second_diameter(const Measurement& measurement) {
  return measurement.kind == Measurement::Kind::diameters && length(measurement.far_end - measurement.points[2]) < 1e-9;
}

void move_point(Measurement& measurement, int point, Vec3 to, const ViewAxes& view) {
  if (measurement.kind == Measurement::Kind::ellipse) return reshape_ellipse(measurement, point, to, view);
  if (measurement.kind == Measurement::Kind::diameters) return reshape_diameters(measurement, point, to, view);
  measurement.points.at(point) = to;
}

}  // namespace tessera
