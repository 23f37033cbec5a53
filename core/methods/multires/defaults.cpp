#include "core/methods/multires/defaults.hpp"

#include "core/cpu/parallel.hpp"
#include "core/methods/multires/multires.hpp"

namespace tessera::multires {

Image as_stored(const Image& image) {
  const std::vector<Scaling>& scalings = image.metadata().scalings;
  if (scalings.empty()) return image;
  Image stored(SampleType::float32, image.size(), image.geometry(), image.channels());
  const auto samples = stored.writable<float>();
  const SampleView view = image.view();
  parallel_each(image.size().count(), 1 << 16, [&](std::int64_t i) {
    for (int band = 0; band < view.channels; ++band) {
      const double number = (view.at(i, band) - scalings[band].offset) / scalings[band].scale;
      samples[i * view.channels + band] = static_cast<float>(scalings[band].whole ? std::round(number) : number);
    }
  });
  return stored;
}

std::vector<double> usual_weights(const Image& stored) {
  const double spread = band_spread(stored, {}) / stored.channels();
  const bool small = spread > 0 && spread < 2;
  return std::vector<double>(stored.channels(), small ? std::pow(10, std::ceil(std::log10(20 / spread)))
                                                      : 1);  // NOLINT(modernize-return-braced-init-list)
}

double usual_scale(const Image& stored, const std::vector<double>& weights) {
  return std::max(least_usual_scale, std::round(std::sqrt(12 * band_spread(stored, weights))));
}

}  // namespace tessera::multires
