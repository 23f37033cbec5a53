#pragma once

#include <cmath>

namespace tessera::visits {

/// The sums from which Pearson's correlation follows.
struct Moments {
  double count = 0, a = 0, b = 0, aa = 0, bb = 0, ab = 0;

  void add(double first, double second) {
    count += 1;
    a += first;
    b += second;
    aa += first * first;
    bb += second * second;
    ab += first * second;
  }

  /// 1 if either is constant, since nothing then speaks against them.
  double correlation() const {
    const double spread = (count * aa - a * a) * (count * bb - b * b);
    return spread > 0 ? (count * ab - a * b) / std::sqrt(spread) : 1;
  }
};

}  // namespace tessera::visits
