#pragma once

#include <QImage>
#include <memory>

#include "core/document/layer.hpp"
#include "ui/views/surfaces.hpp"
#include "ui/views/volume_rendering.hpp"

namespace tessera::ui {

/// A camera that circles a point, with the patient's head up.
struct Orbit {
  double azimuth = 0.6, elevation = 0.35;  ///< Radians; at 0 it looks at the patient's front.
  double zoom = 1;
  Vec3 pan;

  Vec3 towards_eye() const {
    return {std::sin(azimuth) * std::cos(elevation), -std::cos(azimuth) * std::cos(elevation), std::sin(elevation)};
  }
  Vec3 right() const { return {std::cos(azimuth), std::sin(azimuth), 0}; }
  Vec3 up() const { return cross(towards_eye(), right()); }
};

/// The diameter of the sphere that holds an image.
double diameter_of(const Image& image);

/// Where the world is seen on the picture of an image that `Renderer3D::render` makes, as a Stencil takes it.
Affine projection_of(const Image& image, const Orbit& orbit, QSize size);

/// The 3D view's contents, drawn off screen by VTK. One thread must make, use and destroy it.
class Renderer3D {
 public:
  /// Throws Error if there is no usable OpenGL.
  Renderer3D();
  ~Renderer3D();
  Renderer3D(const Renderer3D&) = delete;
  Renderer3D& operator=(const Renderer3D&) = delete;

  /// The name and version of the OpenGL that it draws with.
  std::string renderer() const;

  /// The box of the first layer, and if asked for, the three slices through a world position.
  void show_volume(const std::vector<const Layer*>& layers, std::optional<Vec3> slices_through,
                   const std::optional<ObliqueAxes>& turn);
  /// Draws the layer's voxels inside `crop` as a volume, among the surfaces.
  void render_volume(const Layer& layer, Rendering rendering, Box crop);
  void show_surfaces(const std::vector<Surface>& surfaces);
  /// Lets go of the volume, the slices and the surfaces.
  void clear();
  QImage render(const Orbit& orbit, QSize size);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace tessera::ui
