#pragma once

// Local correlation as a force (Avants et al. 2008), at one voxel. The means over each voxel's window come from a
// separable filter between these steps.

#include "core/methods/registration/field.hpp"
#include "core/methods/registration/similarity.hpp"

namespace tessera::registration {

/// The three values whose local means are needed of the warped image. Of the fixed image, the first two are.
struct Products {
  Volume fixed, warped;
  Field out;

  TESSERA_HD void operator()(Voxel at) const {
    const float value = warped[at];
    out.set(at, {value, value * value, value * fixed[at]});
  }
};

/// Returns the voxel's count of squared correlation, and leaves its slope in the warped intensity in place of the first
/// mean. As in ANTs, that slope leaves out the voxel's part in its neighbours' windows.
struct Correlate {
  /// Of the intensities' range, squared. It keeps flat and noisy places from counting as much as edges.
  static constexpr float least_variance = 1e-4F;

  Volume fixed, warped, weights;
  Field fixed_means, means;

  TESSERA_HD int operator()(Voxel at) const {
    const Float3 mean = means[at];
    const float fixed_mean = fixed_means.component(0)[at];
    const float fixed_variance = fixed_means.component(1)[at] - fixed_mean * fixed_mean + least_variance;
    const float variance = mean.y - mean.x * mean.x + least_variance;
    const float covariance = mean.z - mean.x * fixed_mean;
    const float weight = covariance / (fixed_variance * variance);
    // Without the floor on the variance, so that an exact match feels no force.
    const float gain = covariance / larger(variance - least_variance, least_variance / 100);
    means.component(0)[at] = 2 * weight * (fixed[at] - fixed_mean - gain * (warped[at] - mean.x));
    return static_cast<int>(weight * covariance * weights[at] * full_count);
  }
};

}  // namespace tessera::registration
