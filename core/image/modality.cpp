#include "core/image/modality.hpp"

#include "core/image/summary.hpp"

namespace tessera {

std::string likely_modality(const Image& image) {
  if (image.geometry().space == Space::map) return {};
  if (!image.metadata().modality.empty()) return image.metadata().modality;
  const Interval most = percentiles(image, 0.02, 0.98);
  return most.low < -700 && most.high < 4000 ? "CT" : "MR";
}

}  // namespace tessera
