#pragma once

#include "core/image/image.hpp"

namespace tessera {

/// Figures over all frames and channels (but not the alpha of a colour image), leaving out voxels with no value.
struct Summary {
  std::int64_t valid_voxels = 0;  ///< With none, the other members mean nothing.
  double min = 0, max = 0, mean = 0;
  /// The mean world position, weighted by value minus `min`. A constant image has none.
  std::optional<Vec3> centroid;
};

Summary summarise(const Image& image);

/// The values at two fractions (0 to 1) of the first frame's sorted samples, estimated from a fixed subset of them.
Interval percentiles(const Image& image, double low, double high, std::optional<int> channel = {});

}  // namespace tessera
