#pragma once

#include "core/image/frames.hpp"

namespace tessera {

/// Where each point of one image lies in another.
struct Transform {
  Affine linear;  ///< The part of it that is linear.
  /// On the first image's grid, in world units: point + vector = the point in the other. It includes `linear`, and has
  /// two components if both images lie in a plane of constant z. A transform that is only linear may have none.
  Image displacement{};
  bool flat = false;  ///< It is between 2D images in such a plane.
  /// For a series: the linear part of each frame's transform, in place of `linear`. A displacement has frames likewise.
  std::vector<Affine> linear_by_frame{};

  int frames() const { return std::max(static_cast<int>(linear_by_frame.size()), displacement.frames()); }
  /// The transform of one frame; one for all frames is itself that.
  Transform frame(int index) const {
    return {linear_by_frame.empty() ? linear : linear_by_frame.at(index), frame_for(displacement, index), flat};
  }
};

}  // namespace tessera
