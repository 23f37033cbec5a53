#pragma once

#include "core/image/planes.hpp"

namespace tessera {

enum class Orientation : std::uint8_t { axial, coronal, sagittal };

constexpr std::array orientations{Orientation::axial, Orientation::coronal, Orientation::sagittal};

const char* orientation_name(Orientation orientation);

/// Which world position each pixel of a picture shows.
struct Viewport {
  int width = 0, height = 0;
  Vec3 centre;
  Vec3 right, down;       ///< Unit vectors.
  double pixel_size = 1;  ///< In world units.

  std::optional<Vec3> crosshair{};  ///< Where linked layers are matched, if not at the centre.
  int line_width = 1;               ///< Of the labels' borders, in pixels.

  bool operator==(const Viewport&) const = default;

  Vec3 normal() const { return cross(right, down); }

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
  /// A 2D image has one plane, whatever orientation is asked for. A map has north up. With a turn, a volume's plane is
  /// the turn's instead.
  SlicePlane(const Image& image, Orientation orientation, const std::optional<ObliqueAxes>& turn = {});

  Orientation orientation() const { return orientation_; }
  bool turned() const { return turned_; }
  /// The index axis along which stored slices follow one another.
  int axis() const { return axis_; }
  Vec3 normal() const { return cross(right_, down_); }
  /// From one slice to the next, in the world.
  Vec3 step() const;
  Vec3 right() const { return right_; }
  Vec3 down() const { return down_; }

  /// The width and height of a whole stored slice in world units.
  std::array<double, 2> span() const { return span_; }
  /// A picture of this size that just holds the whole slice.
  Viewport fit(int slice, int width, int height) const;
  /// The same for the slice through a world position. Turning leaves the scale as it is.
  Viewport fit_through(Vec3 world, int width, int height) const;

 private:
  void take_stored_axes();

  Affine to_world_;
  Extent size_;
  Orientation orientation_;
  int axis_ = 2;
  Vec3 right_{1, 0, 0}, down_{0, -1, 0};
  std::array<double, 2> span_{};
  bool turned_ = false;
};

/// The turn that differs least from a volume's stored slices, and has the plane of `kept` just as it is stored.
ObliqueAxes stored_turn(const Image& image, Orientation kept);

/// The letters of a patient direction, such as "L", or "AS" for an oblique one.
std::string direction_letters(Vec3 direction);

}  // namespace tessera
