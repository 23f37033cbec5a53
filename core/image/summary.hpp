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

/// The values of a fixed subset of the first frame's voxels, without those that have none.
std::vector<float> scattered_values(const Image& image, std::int64_t most, std::optional<int> channel = {});

/// The values at two fractions (0 to 1) of the first frame's sorted samples, estimated from a fixed subset of them.
/// Outliers and fill values, as `RobustRange` tells them, are left out.
Interval percentiles(const Image& image, double low, double high, std::optional<int> channel = {});

}  // namespace tessera
