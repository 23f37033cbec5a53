#pragma once

// The geometry of an ultrasound probe and of what it fires, in the plane of the picture.

#include "core/base/scalar.hpp"
#include "core/image/recording.hpp"

namespace tessera::probe {

/// A place or a direction: across, and in depth.
struct alignas(8) Point {
  float x = 0, z = 0;
};

TESSERA_HD float distance(Point a, Point b) {
  return square_root(multiply_add(a.x - b.x, a.x - b.x, (a.z - b.z) * (a.z - b.z)));
}

/// The line or arc that the elements lie on, which passes through (0, 0). Places on it are measured along it from
/// there.
struct Face {
  float radius = 0;           ///< A flat one has 0.
  float first = 0, last = 0;  ///< The places of the outermost elements.

  TESSERA_HD Point normal(float along) const {
    return radius > 0 ? Point{sinf(along / radius), cosf(along / radius)} : Point{0, 1};
  }
  TESSERA_HD Point at(float along) const {
    const Point outward = normal(along);
    return radius > 0 ? Point{radius * outward.x, radius * (outward.z - 1)} : Point{along, 0};
  }
  /// The place nearest to a point, if the face went on for ever.
  TESSERA_HD float along(Point point) const {
    return radius > 0 ? radius * atan2f(point.x, point.z + radius) : point.x;
  }
  /// How far a point is in front of it.
  TESSERA_HD float depth(Point point) const { return radius > 0 ? distance(point, {0, -radius}) - radius : point.z; }
};

/// A recording's face, in metres or in another `unit`.
Face face_of(const Recording& recording, double unit = 1);

/// Where a wave that is not plane comes from or is focused, in metres.
Point source_of(const Wave& wave);

/// When the element at this place fires, in seconds after the wave's time zero.
double firing_time(const Wave& wave, Point element);
/// The same for many.
std::vector<double> firing_times(const Wave& wave, std::span<const Point> elements);

/// Some elements in a row, by their numbers.
struct Elements {
  int first = 0, last = 0;
};

/// The elements that fire a wave. There is at least one.
Elements fired_elements(const Recording& recording, const Wave& wave);

}  // namespace tessera::probe
