#include "core/image/modality.hpp"

#include <algorithm>

#include "core/image/summary.hpp"

namespace tessera {

std::string likely_modality(const Image& image) {
  if (image.geometry().space == Space::map) return {};
  if (!image.metadata().modality.empty()) return image.metadata().modality;
  const Interval most = percentiles(image, 0.02, 0.98);
  if (most.low >= -700 || most.high >= 4000) return "MR";
  // A difference of two scans is as often far above 0 as below it.
  const std::vector<float> values = scattered_values(image, 20'000, 0);
  const auto air = std::ranges::count_if(values, [](float value) { return value < -700; });
  const auto bone = std::ranges::count_if(values, [](float value) { return value > 700; });
  return air > 2 * bone ? "CT" : "MR";
}

}  // namespace tessera
