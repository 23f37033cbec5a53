#pragma once

#include "core/compute/band_matrix.hpp"
#include "core/image/image.hpp"

namespace tessera::brain {

/// The cubes in which the brain is looked for. They follow the scan's axes and share its middle, so that a mirrored
/// scan gives a mirrored mask.
struct CoarseGrid {
  static constexpr double side_mm = 2, cube_ml = 0.008;
  static constexpr Vec3 spacing{side_mm, side_mm, side_mm};

  Extent size;
  compute::Separable from_scan;  ///< Blurs finer axes to the cubes' side at half maximum, and interpolates.
  compute::Separable to_scan;    ///< Interpolates.

  explicit CoarseGrid(const Image& scan);
};

/// A wide Gaussian blur in two steps, which meet on a grid a quarter as fine.
struct WideBlur {
  compute::Separable down, up;

  WideBlur(Extent size, double sigma_mm);
};

}  // namespace tessera::brain
