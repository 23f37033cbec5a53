#pragma once

// How sharp a picture is and how much contrast it has. Pictures in dB, or in grey levels with a known dynamic range,
// are measured on the amplitudes that they stand for. Only the first frame and channel are read.

#include <optional>

#include "core/image/measure.hpp"

namespace tessera {

/// Grey levels with a known dynamic range as floats in dB below white. Any other image stays as it is.
Image in_decibels(const Image& image);

/// The full widths of a point target at half its amplitude, which is -6 dB, in world units.
struct TargetWidths {
  Vec3 peak;
  double lateral = 0, axial = 0;  ///< Along the picture's rows and columns; NaN if it ends first.
  double prominence = 0;          ///< Over the median around it, in dB. Speckle's peaks have up to about 12.
};

/// Of the nearest strong peak within `reach` of a place in a 2D picture. None if there is no peak.
std::optional<TargetWidths> widths_near(const Image& picture, Vec3 place, double reach);

struct Contrast {
  double decibels = 0;  ///< Of the mean amplitudes.
  double cnr = 0;       ///< Their difference over the root of the sum of the variances.
  /// One less the overlap of the two distributions (Rodriguez-Molares et al. 2020), taken at their best threshold.
  double gcnr = 0;
};

/// Of what lies in one ellipse, against another. None unless each holds a few pixels.
std::optional<Contrast> contrast_between(const Image& picture, const Measurement& inside, const Measurement& outside);

/// An upright ellipse in the plane of a 2D picture.
Measurement ellipse_at(Vec3 centre, double half_width, double half_height);

}  // namespace tessera
