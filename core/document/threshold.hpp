#pragma once

#include "core/image/image.hpp"

namespace tessera {

/// The values in a range with its ends, or else those beyond it. No-data is never taken.
struct Threshold {
  Interval range;
  bool outside = false;

  bool holds(float value) const {
    const auto low = static_cast<float>(range.low);
    const auto high = static_cast<float>(range.high);
    return outside ? value < low || value > high : value >= low && value <= high;
  }
};

/// 1 where the first channel of `values` passes and otherwise 0, on the grid of `like`.
Image thresholded_on(const Image& like, const Image& values, const Threshold& threshold);

/// One to start from: the tails of values that are `signed_values`, and otherwise the upper of Otsu's two classes.
Threshold likely_threshold(const Image& values, Interval window, bool signed_values);

}  // namespace tessera
