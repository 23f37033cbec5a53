#include "core/image/geometry.hpp"

#include <algorithm>

namespace tessera {

bool Affine::invertible() const {
  const double box = length(axes[0]) * length(axes[1]) * length(axes[2]);
  return std::isfinite(box + length(origin)) && std::abs(determinant()) > 1e-6 * box;
}

Affine Affine::inverse() const {
  Affine result;
  for (int row = 0; row < 3; ++row) {
    const Vec3 dual = cross(axes[(row + 1) % 3], axes[(row + 2) % 3]) * (1 / determinant());
    for (int column = 0; column < 3; ++column) result.axes[column][row] = dual[column];
  }
  result.origin = result.direction(origin) * -1;
  return result;
}

Affine operator*(const Affine& outer, const Affine& inner) {
  return {{outer.direction(inner.axes[0]), outer.direction(inner.axes[1]), outer.direction(inner.axes[2])},
          outer(inner.origin)};
}

PixelSize Ground::at(Vec3 world) const {
  if (side == 1) return lattice[0];
  const Vec3 place = to_lattice(world);
  const double x = std::clamp(place.x, 0.0, side - 1.000001);
  const double y = std::clamp(place.y, 0.0, side - 1.000001);
  PixelSize size;
  for (int corner = 0; corner < 4; ++corner) {
    const int column = static_cast<int>(x) + corner % 2;
    const int row = static_cast<int>(y) + corner / 2;
    const double weight = (1 - std::abs(x - column)) * (1 - std::abs(y - row));
    const PixelSize& known = lattice[row * side + column];
    size = {size.width + weight * known.width, size.height + weight * known.height, size.area + weight * known.area};
  }
  return size;
}

double Geometry::finest_spacing(Extent size) const {
  double finest = 0;
  for (int axis = 0; axis < 3; ++axis) {
    if (size[axis] > 1 && (finest == 0 || spacing()[axis] < finest)) finest = spacing()[axis];
  }
  return finest > 0 ? finest : spacing().x;
}

bool Geometry::is_sound(Extent size) const {
  if (!to_world.invertible()) return false;
  for (int axis = 0; axis < 3; ++axis) {
    const double step = spacing()[axis];
    if (step < 1e-12 || step > 1e12 || (size[axis] > 1 && step > 1e6 * finest_spacing(size))) return false;
  }
  // Further out, neighbouring voxels would have the same position.
  return length(to_world.origin) < 1e13 * finest_spacing(size);
}

Geometry Geometry::patient(Vec3 spacing, Vec3 origin) {
  return {{{{{spacing.x, 0, 0}, {0, spacing.y, 0}, {0, 0, spacing.z}}}, origin}, Space::patient, {}};
}

}  // namespace tessera
