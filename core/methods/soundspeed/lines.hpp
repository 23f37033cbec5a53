#pragma once

// Where pixels lie, for host and device. They are formed along lines that leave the probe, and a row is one range on
// all of them. Lengths are in columns, which are half a pitch wide.

#include "core/image/probe.hpp"

namespace tessera::soundspeed {

using probe::Point;

struct Line {
  Point origin, direction;
  int wave = 0;  ///< The focused beam that it is the axis of.

  TESSERA_HD Point at(float range) const {
    return {multiply_add(range, direction.x, origin.x), multiply_add(range, direction.z, origin.z)};
  }
  /// How far along it a point is, and how far to its right.
  TESSERA_HD float range_of(Point point) const {
    return (point.x - origin.x) * direction.x + (point.z - origin.z) * direction.z;
  }
  TESSERA_HD float aside(Point point) const {
    return (point.x - origin.x) * direction.z - (point.z - origin.z) * direction.x;
  }
};

/// The part of the plane between two lines. Without them it is all of it.
struct Wedge {
  Line left{}, right{};

  TESSERA_HD bool holds(Point point) const { return left.aside(point) >= 0 && right.aside(point) <= 0; }
};

/// The elements that receive for a pixel, and the pixel as seen from their middle.
struct Aperture {
  int first, end;
  Line axis;  ///< The probe's normal there.
  float range, aside;

  /// What turns the intensity of the elements' mean into that of their sum, which is what pictures show.
  TESSERA_HD float gain() const { return static_cast<float>((end - first) * (end - first)); }

  /// Where the pixel's echo really comes from, if ranges are `stretch` times as long as they were shown, and distances
  /// from the axis `spread` times.
  TESSERA_HD Point moved(float stretch, float spread) const {
    const float true_range = range * stretch;
    const float true_aside = aside * spread;
    const Point ahead = axis.at(square_root(larger(true_range * true_range - true_aside * true_aside, 1)));
    return {multiply_add(true_aside, axis.direction.z, ahead.x), multiply_add(-true_aside, axis.direction.x, ahead.z)};
  }
  /// The same in a uniform medium: by Snell's law, the sine of the echo's angle grows with the speed as its range does.
  TESSERA_HD Point moved(float stretch) const { return moved(stretch, stretch * stretch); }
};

/// Chooses apertures. A pixel keeps its elements at every trial speed, so that all frames show the same echoes.
struct Receiver {
  probe::Face face;
  float opening;  ///< Half an aperture's width, over the distance to the probe.
  bool slides;    ///< At the end of the probe an aperture moves inwards, where otherwise it is cut short.

  TESSERA_HD Aperture aperture_of(Point pixel) const {
    const float nearest = smaller(larger(face.along(pixel), face.first), face.last);
    const float reach = floorf(larger(distance(pixel, face.at(nearest)) * opening, 2));
    const float margin = slides ? smaller(reach, (face.last - face.first) / 2) : 0;
    const float middle = smaller(larger(nearest, face.first + margin), face.last - margin);
    // Elements are two columns apart. One on the very edge belongs to the aperture, whatever the rounding.
    const float from = larger(middle - reach, face.first) - face.first;
    const float to = smaller(middle + reach, face.last) - face.first;
    const Line axis{face.at(middle), face.normal(middle)};
    return {static_cast<int>(from / 2 + 0.99F), static_cast<int>(to / 2 + 1.01F), axis, distance(pixel, axis.origin),
            axis.aside(pixel)};
  }
};

/// Pixels in rows along some lines.
struct Fan {
  const Line* lines;  ///< From left to right.
  int count, rows;
  float first_range, row_step;

  TESSERA_HD float range(int row) const { return first_range + row_step * static_cast<float>(row); }
  TESSERA_HD Point at(int line, int row) const { return lines[line].at(range(row)); }
};

/// A place between four pixels of a grid.
struct Between {
  int first = -1;  ///< The offset of the upper left one, or -1 for a place outside the grid.
  float across = 0, down = 0;

  /// Of the values that `value_at` gives for the offsets of a grid.
  template <class ValueAt>
  TESSERA_HD float mix(int width, const ValueAt& value_at) const {
    if (first < 0) return 0;
    const auto in_row = [&](int left) {
      return multiply_add(across, value_at(left + 1) - value_at(left), value_at(left));
    };
    const float upper = in_row(first);
    return multiply_add(down, in_row(first + width) - upper, upper);
  }
  TESSERA_HD std::uint8_t level_in(const std::uint8_t* levels, int width) const {
    // Half a level more rounds what is then cut off.
    return static_cast<std::uint8_t>(mix(width, [=](int offset) { return static_cast<float>(levels[offset]) + 0.5F; }));
  }
};

/// Lays a fan out on a picture.
struct ScanConverter {
  Fan fan;
  Point corner;  ///< The centre of the first pixel.
  Point step;

  TESSERA_HD Point centre_of(Voxel at) const {
    return {corner.x + step.x * static_cast<float>(at.x), corner.z + step.z * static_cast<float>(at.y)};
  }
  TESSERA_HD Between place_of(Voxel at) const {
    const Point point = centre_of(at);
    int left = 0;
    int right = fan.count - 1;
    if (fan.lines[left].aside(point) < 0 || fan.lines[right].aside(point) > 0) return {};
    while (right - left > 1) {
      const int middle = (left + right) / 2;
      (fan.lines[middle].aside(point) >= 0 ? left : right) = middle;
    }
    const Line& before = fan.lines[left];
    const Line& after = fan.lines[right];
    const float across = before.aside(point) / larger(before.aside(point) - after.aside(point), 1e-6F);
    const float range = (1 - across) * before.range_of(point) + across * after.range_of(point);
    const float row = (range - fan.first_range) / fan.row_step;
    if (!(row >= 0 && row < static_cast<float>(fan.rows - 1))) return {};
    return {static_cast<int>(row) * fan.count + left, across, row - floorf(row)};
  }
};

}  // namespace tessera::soundspeed
