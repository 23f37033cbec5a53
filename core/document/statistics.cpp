#include "core/document/statistics.hpp"

namespace tessera {
namespace {

std::vector<float> sum_bands(const Image& segments, Label largest, const Image& image) {
  const auto labels = segments.samples<Label>();
  const std::int64_t width = image.size().x;
  const std::int64_t bands = image.channels();
  std::vector<float> sums((largest + 1) * bands);
  std::vector<float> values(width);
  for (std::int64_t start = 0; start < std::ssize(labels); start += width) {
    for (int band = 0; band < bands; ++band) {
      image.view().read(start, width, values.data(), band);
      for (std::int64_t x = 0; x < width;) {
        const Label label = labels[start + x];
        float run = 0;
        for (; x < width && labels[start + x] == label; ++x) run += values[x];
        sums[label * bands + band] += run;
      }
    }
  }
  return sums;
}

}  // namespace

std::shared_ptr<const Statistics> measure_statistics(const Image& labels, Measured of, bool every_band,
                                                     const std::stop_token& stop) {
  Statistics statistics{std::move(of), {}};
  statistics.sums = sum_labels(labels, statistics.of.image, stop);
  if (every_band) {
    const std::vector<Label> present = labels_present(statistics.sums);
    statistics.band_sums = sum_bands(labels, present.empty() ? 0 : present.back(), statistics.of.image);
  }
  return std::make_shared<const Statistics>(std::move(statistics));
}

}  // namespace tessera
