#pragma once

#include "core/compute/volume.hpp"

namespace tessera::brain {

constexpr int most_classes = 4;

/// Classes of intensity, counted from 1 for the darkest, and how voxels on their borders are shared between them.
struct PartialVolumeModel {
  compute::VolumeView<const std::uint8_t> classes;
  compute::VolumeView<const float> values;
  int count;
  float pure[most_classes + 1];  ///< The intensity of a voxel that holds nothing else.
  int tissue_of[most_classes + 1];

  TESSERA_HD static Voxel in_window(Voxel at, int i) {
    return {at.x + i % 3 - 1, at.y + i / 3 % 3 - 1, at.z + i / 9 - 1};
  }

  struct Around {
    int darkest, brightest;
  };

  /// The classes of a voxel of the brain and of its face neighbours there.
  TESSERA_HD Around around(Voxel at) const {
    Around seen{classes[at], classes[at]};
    for (int face = 0; face < face_count; ++face) {
      const Voxel beside = across_face(at, face);
      const int other = classes.size.contains(beside) ? classes[beside] : 0;
      if (other != 0 && other < seen.darkest) seen.darkest = other;
      if (other > seen.brightest) seen.brightest = other;
    }
    return seen;
  }

  /// Whether the brain has only the voxel's own class in the 3 x 3 x 3 window around it.
  TESSERA_HD bool lies_deep(Voxel at) const {
    for (int i = 0; i < 27; ++i) {
      const Voxel near = in_window(at, i);
      if (classes.size.contains(near) && classes[near] != 0 && classes[near] != classes[at]) return false;
    }
    return true;
  }

  /// The mean of that window, or no value if it reaches out of the brain.
  TESSERA_HD float window_mean(Voxel at) const {
    float sum = 0;
    for (int i = 0; i < 27; ++i) {
      const Voxel near = in_window(at, i);
      if (!classes.size.contains(near) || classes[near] == 0) return no_value;
      sum += values[near];
    }
    return sum / 27;
  }

  /// The class whose pure intensity is nearest, with a say for the neighbours as in fuzzy c-means.
  TESSERA_HD int nearest_class(Voxel at) const {
    float steps = 0;
    for (int face = 0; face < face_count; ++face) {
      const Voxel beside = across_face(at, face);
      if (classes.size.contains(beside) && classes[beside] != 0) steps += values[beside] - values[at];
    }
    const float blended = values[at] + steps / 36;
    int best = 1;
    while (best < count && 2 * blended > pure[best] + pure[best + 1]) ++best;
    return best;
  }

  /// In T1: whether a voxel that passes for white matter is far brighter, or lies on a border beside one that is.
  /// That is blood, most of all with a contrast agent in it.
  TESSERA_HD bool is_vessel(Voxel at) const {
    if (classes[at] != count) return false;
    const float bright = pure[count] + larger(0.2F * pure[count], 0.7F * (pure[count] - pure[count - 1]));
    float most = values[at];
    for (int face = 0; face < face_count; ++face) {
      const Voxel beside = across_face(at, face);
      if (classes.size.contains(beside) && classes[beside] != 0) most = larger(most, values[beside]);
    }
    return most > bright && (values[at] > 1.2F * bright || !lies_deep(at));
  }

  /// Two tissues, from 1, and the share of the second.
  struct Mixture {
    int first, second;
    float share;
  };

  /// The share goes a little beyond 0 and 1, or noise would always count for the other tissue.
  TESSERA_HD Mixture mixture(Voxel at) const {
    const Around seen = around(at);
    if (seen.darkest == seen.brightest) return {tissue_of[seen.darkest], tissue_of[seen.darkest], 0};
    int lower = seen.darkest;
    while (lower + 1 < seen.brightest && values[at] > pure[lower + 1]) ++lower;
    const float share = (values[at] - pure[lower]) / larger(pure[lower + 1] - pure[lower], 1e-30F);
    return {tissue_of[lower], tissue_of[lower + 1], smaller(larger(share, -0.5F), 1.5F)};
  }
};

}  // namespace tessera::brain
