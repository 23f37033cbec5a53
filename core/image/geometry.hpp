#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "core/compute/extent.hpp"
#include "core/compute/vec3.hpp"
#include "core/image/placement.hpp"

namespace tessera {

inline Vec3 centre_of(Voxel voxel) { return {1.0 * voxel.x, 1.0 * voxel.y, 1.0 * voxel.z}; }
inline Voxel nearest_voxel(Vec3 index) {
  const auto round = [](double value) { return static_cast<int>(std::clamp(std::floor(value + 0.5), -1e9, 1e9)); };
  return {round(index.x), round(index.y), round(index.z)};
}

/// point -> origin + x * axes[0] + y * axes[1] + z * axes[2]. The axes may be sheared or mirrored.
struct Affine {
  std::array<Vec3, 3> axes{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  Vec3 origin;

  Vec3 direction(Vec3 step) const { return axes[0] * step.x + axes[1] * step.y + axes[2] * step.z; }
  Vec3 operator()(Vec3 point) const { return origin + direction(point); }
  double determinant() const { return dot(axes[0], cross(axes[1], axes[2])); }
  bool invertible() const;
  Affine inverse() const;
  bool operator==(const Affine&) const = default;
};

/// `outer` applied after `inner`.
Affine operator*(const Affine& outer, const Affine& inner);

enum class Space : std::uint8_t {
  pixels,   ///< Not calibrated.
  patient,  ///< Millimetres towards the patient's left, posterior and superior (LPS).
  map,      ///< The units of `Geometry::crs`.
};

struct PixelSize {
  double width = 0, height = 0, area = 0;
};

/// How large the pixels of a map are on the ground, in metres. It varies with latitude in many systems.
struct Ground {
  Affine to_lattice;  ///< From the map's coordinates.
  int side = 1;
  std::vector<PixelSize> lattice;

  PixelSize at(Vec3 world) const;
};

/// Where a grid lies. Whole indices are voxel centres.
struct Geometry {
  Affine to_world{};
  Space space = Space::pixels;
  std::string crs{};                       ///< For maps: WKT or "EPSG:n", or nothing if unknown.
  std::shared_ptr<const Ground> ground{};  ///< For maps with a known system.
  /// For maps: the first pixel's outer corner with all the digits of the file, which `to_world` may have rounded.
  Vec3 corner{};
  bool oriented = true;  ///< False for an image in millimetres that says nothing of the patient's directions.
  std::shared_ptr<const NiftiForms> forms{};    ///< Their numbers count only while they agree with `to_world`.
  std::shared_ptr<const SensorModel> sensor{};  ///< It counts only while `to_world` is the identity.

  /// The distance between neighbouring voxel centres along each axis.
  Vec3 spacing() const { return {length(to_world.axes[0]), length(to_world.axes[1]), length(to_world.axes[2])}; }
  double voxel_volume() const { return std::abs(to_world.determinant()); }
  double pixel_area() const { return length(cross(to_world.axes[0], to_world.axes[1])); }

  /// The unit of lengths.
  std::string unit_name() const { return space == Space::patient ? "mm" : "px"; }

  /// The smallest spacing among the axes that have more than one voxel.
  double finest_spacing(Extent size) const;

  /// Whether the voxels of a grid have a size and shape that can be computed with.
  bool is_sound(Extent size) const;

  static Geometry patient(Vec3 spacing, Vec3 origin = {});
};

}  // namespace tessera
