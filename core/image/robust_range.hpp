#pragma once

#include <cfloat>
#include <vector>

#include "core/image/image.hpp"

namespace tessera {

/// Which values of an image are ordinary, so that hot voxels and undeclared fill values set no range or default.
///
/// The bulk is the 1st to the 99th percentile. An outlier lies more than five times its width beyond it. A fill value
/// is the lowest or highest value, in many voxels, with a gap to the rest of over half that width: ±999, or below
/// -1024, or from 9999 up. An image with only a few distinct values has neither.
struct RobustRange {
  float low = -FLT_MAX, high = FLT_MAX;     ///< Ordinary values lie between these.
  float instead_low = 0, instead_high = 0;  ///< What stands in for the others.
  float bulk_low = -FLT_MAX, bulk_high = FLT_MAX;
  float fill = no_value;

  static RobustRange of(std::vector<float> values);
  /// From a few thousand voxels of the first frame, which takes some tens of microseconds.
  static RobustRange of(const Image& image, int channel = 0);

  TESSERA_HD bool holds(float value) const { return value >= low && value <= high; }
  /// An ordinary value, or none, as it is; any other brought back to the edge of the bulk.
  TESSERA_HD float winsorised(float value) const {
    return value < low ? instead_low : value > high ? instead_high : value;
  }
};

/// A warning that names a likely fill value and how to declare it, or nothing if there is none.
std::optional<std::string> fill_warning(const Image& image);

}  // namespace tessera
