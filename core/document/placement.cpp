#include "core/document/placement.hpp"

#include "core/image/chain.hpp"

namespace tessera {
namespace {

/// The rotation that is nearest to a linear map, by the iteration of Higham (1986).
Affine rotation_in(Affine map) {
  for (int round = 0; round < 12; ++round) {
    const Affine inverse = map.inverse();
    for (int axis = 0; axis < 3; ++axis) {
      const Vec3 transposed{inverse.axes[0][axis], inverse.axes[1][axis], inverse.axes[2][axis]};
      map.axes[axis] = (map.axes[axis] + transposed) * 0.5;
    }
  }
  return map;
}

}  // namespace

Affine placement_of(const Layer& layer, Vec3 crosshair) {
  const Link* link = layer.link();
  if (!link) return {};
  Affine motion = rotation_in(link->backward ? link->transform.linear.inverse() : link->transform.linear);
  motion.origin = Chain({link->transform}, link->backward)(crosshair) - motion.direction(crosshair);
  return motion;
}

Vec3 crosshair_for(const Layer& layer, Vec3 own) {
  const Link* link = layer.link();
  return link ? Chain({link->transform}, !link->backward)(own) : own;
}

}  // namespace tessera
