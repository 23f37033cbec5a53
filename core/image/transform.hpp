#pragma once

#include "core/image/image.hpp"

namespace tessera {

/// Where each point of one image lies in another.
struct Transform {
  Affine linear;  ///< The part of it that is linear.
  /// On the first image's grid, in world units: point + vector = the point in the other. It includes `linear`, and has
  /// two components if both images lie in a plane of constant z. A transform that is only linear may have none.
  Image displacement{};
  bool flat = false;  ///< It is between 2D images in such a plane.
};

}  // namespace tessera
