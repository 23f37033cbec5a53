#pragma once

#include <string>

#include "core/image/image.hpp"

namespace tessera {

struct Distance {
  double amount = 0;
  std::string unit;  ///< "mm", "m", or "px" where the image gives no scale.
};

/// Between two world positions. In an ultrasound picture both must lie in one calibrated region.
Distance distance_in(const Image& image, Vec3 from, Vec3 to);

}  // namespace tessera
