#pragma once

#include "core/image/image.hpp"

namespace tessera {

enum class Orientation : std::uint8_t { axial, coronal, sagittal };

const char* orientation_name(Orientation orientation);

/// Which world position each pixel of a picture shows.
struct Viewport {
  int width = 0, height = 0;
  Vec3 centre;
  Vec3 right, down;       ///< Unit vectors.
  double pixel_size = 1;  ///< In world units.

  bool operator==(const Viewport&) const = default;

  /// Pixel (0, 0) covers positions 0 to 1.
  Vec3 world_at(double x, double y) const {
    return centre + right * ((x - width / 2.0) * pixel_size) + down * ((y - height / 2.0) * pixel_size);
  }
  std::array<double, 2> position_of(Vec3 world) const {
    return {dot(world - centre, right) / pixel_size + width / 2.0,
            dot(world - centre, down) / pixel_size + height / 2.0};
  }
};

/// The image's own slices that lie nearest to an anatomical orientation, turned as radiologists look at them.
/// Showing stored slices means that a pixel on screen is one voxel, also in an oblique or sheared volume.
class SlicePlane {
 public:
  /// A 2D image has one plane, whatever orientation is asked for. A map has north up.
  SlicePlane(const Image& image, Orientation orientation);

  Orientation orientation() const { return orientation_; }
  /// The index axis along which slices follow one another.
  int axis() const { return axis_; }
  Vec3 right() const { return right_; }
  Vec3 down() const { return down_; }

  /// The width and height of a whole slice in world units.
  std::array<double, 2> span() const;
  /// A picture of this size that just holds the whole slice.
  Viewport fit(int slice, int width, int height) const;

 private:
  Affine to_world_;
  Extent size_;
  Orientation orientation_;
  int axis_ = 2;
  Vec3 right_, down_;
};

/// The letters of a patient direction, such as "L", or "AS" for an oblique one.
std::string direction_letters(Vec3 direction);

}  // namespace tessera
