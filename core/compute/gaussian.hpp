#pragma once

#include <cmath>
#include <vector>

namespace tessera::compute {

/// The weights of a Gaussian kernel from its middle out to `radius`. With their mirror image they sum to 1.
template <class T>
std::vector<T> half_gaussian(double sigma, int radius) {
  std::vector<double> bell{1};
  double sum = 1;
  for (int i = 1; i <= radius; ++i) {
    bell.push_back(std::exp(-0.5 * i * i / (sigma * sigma)));
    sum += 2 * bell.back();
  }
  std::vector<T> weights;
  for (const double height : bell) weights.push_back(static_cast<T>(height / sum));
  return weights;
}

/// The same out to three deviations.
template <class T>
std::vector<T> half_gaussian(double sigma) {
  return half_gaussian<T>(sigma, static_cast<int>(std::lround(3 * sigma)));
}

}  // namespace tessera::compute
