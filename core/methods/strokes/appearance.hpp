// What an object and its surroundings look like, as histograms of each band.
#pragma once

#include <span>
#include <vector>

#include "core/base/scalar.hpp"

namespace tessera::strokes {

/// What one band's value says for an object.
struct Evidence {
  static constexpr int bins = 32;
  static constexpr float strongest = 4;

  float low = 0, per_bin = 0;
  float log_ratios[bins] = {};  ///< Of the likelihoods inside and outside, within `strongest` of 0.
  float overlap = 1;            ///< The Bhattacharyya coefficient of the two histograms, which is 1 if they are equal.

  TESSERA_HD int bin_of(float value) const {
    return static_cast<int>(smaller(larger((value - low) * per_bin, 0), bins - 1));
  }
  TESSERA_HD float operator()(float value) const { return has_value(value) ? log_ratios[bin_of(value)] : 0; }
};

/// One band's values under an object's lines, under the loops around it, and in the cells between those.
struct Appearance {
  std::vector<float> line, loop, looped;
};

/// `beliefs` say for each looped cell how likely it is the object's. With none, only the strokes count.
Evidence evidence_from(const Appearance& values, std::span<const float> beliefs);

}  // namespace tessera::strokes
