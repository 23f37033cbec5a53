// Planes through a volume at any angle, and the volume on a grid that follows them.
#pragma once

#include "core/image/resample.hpp"

namespace tessera {

/// The directions of a view's rows and columns, as perpendicular unit vectors.
struct ViewAxes {
  Vec3 right, down;

  Vec3 normal() const { return cross(right, down); }
  bool operator==(const ViewAxes&) const = default;
};

/// The axial, coronal and sagittal views of a volume whose planes are not its stored slices. They meet at right angles.
using ObliqueAxes = std::array<ViewAxes, 3>;

/// The planes of a patient whose left and back lie in these directions, as radiologists look at them.
ObliqueAxes upright_axes(Vec3 left = {1, 0, 0}, Vec3 back = {0, 1, 0});

/// The same planes, with each view rolled so that the other two cut it level and plumb.
ObliqueAxes straightened(const ObliqueAxes& turn);

/// Rotates the other two planes about the normal of plane `view`, clockwise as that is seen. It stays as it is.
ObliqueAxes turned_about(ObliqueAxes turn, int view, double radians);

/// How far it is from one layer of voxels to the next along a unit vector.
double step_along(const Geometry& geometry, Vec3 direction);

/// The voxels that a plane passes through, which are those that a view of the plane shows.
class Slab {
 public:
  Slab(const Geometry& geometry, Vec3 point, Vec3 normal);

  /// Whether the voxel with this centre is one of them.
  bool holds(Vec3 centre) const { return std::abs(dot(centre - point_, normal_)) <= reach_; }
  /// A point moved onto the plane by the shortest way.
  Vec3 projected(Vec3 world) const { return world - normal_ * dot(world - point_, normal_); }

 private:
  Vec3 point_, normal_;
  double reach_ = 0;
};

/// All of `image` on a grid whose slices are parallel to the turn's axial plane, and about as fine as its own.
/// An image from DICOM keeps its patient and study, so that it can be written as a series.
Image reformatted(const Image& image, const ObliqueAxes& turn, Interpolation interpolation);

}  // namespace tessera
