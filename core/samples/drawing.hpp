#pragma once

// Shapes and noise for the phantoms. Points are in LPS mm.

#include <algorithm>
#include <numbers>

#include "core/base/hash.hpp"
#include "core/image/geometry.hpp"

namespace tessera::drawing {

/// The distance from an ellipsoid's surface, negative inside; exact for a sphere and close otherwise.
inline double ellipsoid(Vec3 point, Vec3 centre, Vec3 radii) {
  const Vec3 from = point - centre;
  const Vec3 scaled{from.x / radii.x, from.y / radii.y, from.z / radii.z};
  const double level = length(scaled);
  const double slope = length({scaled.x / radii.x, scaled.y / radii.y, scaled.z / radii.z});
  return slope > 0 ? level * (level - 1) / slope : -std::min({radii.x, radii.y, radii.z});
}

/// The distance from a round-ended rod's surface.
inline double rod(Vec3 point, Vec3 start, Vec3 end, double radius) {
  const Vec3 along = end - start;
  return length(point - start - along * std::clamp(dot(point - start, along) / dot(along, along), 0.0, 1.0)) - radius;
}

/// The union of two shapes with the crease between them rounded over `width`.
inline double blend(double a, double b, double width) {
  const double overlap = std::max(width - std::abs(a - b), 0.0) / width;
  return std::min(a, b) - overlap * overlap * width / 4;
}

/// The share of a voxel that lies inside a surface at this distance.
inline double coverage(double distance, double spacing) { return std::clamp(0.5 - distance / spacing, 0.0, 1.0); }

/// Uniform in (0, 1), fixed by the key.
inline double uniform(std::uint64_t key) { return (static_cast<double>(scramble(key) >> 12) + 0.5) / 0x1p52; }

/// Standard normal, fixed by the key.
inline double normal(std::uint64_t key) {
  return std::sqrt(-2 * std::log(uniform(2 * key))) * std::cos(2 * std::numbers::pi * uniform(2 * key + 1));
}

/// A grid of cubic voxels that spans `extent_mm` about the origin.
inline std::pair<Extent, Geometry> centred_grid(Vec3 extent_mm, double spacing) {
  const Voxel count = nearest_voxel(extent_mm * (1 / spacing));
  const Vec3 origin = (centre_of(count) - Vec3{1, 1, 1}) * (-spacing / 2);
  return {{count.x, count.y, count.z}, Geometry::patient({spacing, spacing, spacing}, origin)};
}

}  // namespace tessera::drawing
