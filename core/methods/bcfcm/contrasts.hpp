#pragma once

// Several aligned contrasts: each gets its own field, and the classes are then found in all of them together.

#include "core/methods/bcfcm/bcfcm.hpp"

namespace tessera::bcfcm {

constexpr int max_contrasts = 8;

/// A voxel in all contrasts, each blended with its neighbours.
struct JointSample {
  float values[max_contrasts];
  float variances[max_contrasts];       ///< Of the neighbours about it.
  std::uint8_t classes[max_contrasts];  ///< By each contrast alone; 0 outside the foreground.
};

/// Classes in all contrasts, by the rising intensity of the first.
struct JointModel {
  int contrasts = 0, classes = 0;
  float fuzziness = 2;
  float weights[max_contrasts] = {};  ///< 1 over the variance of each contrast's noise.
  float centres[max_classes][max_contrasts] = {};

  TESSERA_HD float distance(const float* values, int which) const {
    float sum = 1e-12F;
    for (int i = 0; i < contrasts; ++i)
      sum += weights[i] * (values[i] - centres[which][i]) * (values[i] - centres[which][i]);
    return sum;
  }

  /// Fills in the memberships, and returns the class with the largest, from 0.
  TESSERA_HD int share_out(const float* values, float* memberships) const {
    int best = 0;
    for (int i = 0; i < classes; ++i) {
      memberships[i] = distance(values, i);
      if (memberships[i] < memberships[best]) best = i;
    }
    const float least = memberships[best];
    float total = 0;
    for (int i = 0; i < classes; ++i) {
      const float nearness = least / memberships[i];
      memberships[i] = fuzziness == 2 ? nearness : powf(nearness, 1 / (fuzziness - 1));
      total += memberships[i];
    }
    for (int i = 0; i < classes; ++i) memberships[i] /= total;
    return best;
  }
};

/// Fuzzy c-means on the samples, started from each contrast's own classes in turn. The best fit is kept.
JointModel fit_jointly(std::vector<JointSample> samples, int contrasts, const Params& params);

/// Joins the results of the contrasts alone into one, on a device.
using Joiner = Result (*)(const std::vector<Result>& alone, const Params& params, Context& context);
Result cpu_joiner(const std::vector<Result>& alone, const Params& params, Context& context);

/// Whether the channels of an image are contrasts of one scan, and not colours or bands of a scene.
bool has_contrasts(const Image& image);

/// `segment` for an image with one channel for each contrast. `corrected` and `bias` have as many, and the centres are
/// those of the first. The foreground is that of the first too.
Result segment_contrasts(const Image& image, const Params& params, Context& context,
                         BackendFactory backend = cpu_backend, Joiner joiner = cpu_joiner);

}  // namespace tessera::bcfcm
