#include "core/document/threshold.hpp"

#include <numeric>

#include "core/compute/otsu.hpp"
#include "core/image/resample.hpp"
#include "core/image/summary.hpp"
#include "core/labels/label_image.hpp"

namespace tessera {

Image thresholded_on(const Image& like, const Image& values, const Threshold& threshold) {
  const SampleView view = values.view();
  return on_grid_of(like, make_labels(values, 1, [&](std::int64_t first, std::span<Label> labels) {
                      std::vector<float> piece(labels.size());
                      view.read(first, std::ssize(piece), piece.data());
                      std::ranges::transform(piece, labels.begin(),
                                             [&](float value) { return threshold.holds(value) ? 1 : 0; });
                    }));
}

Threshold likely_threshold(const Image& values, Interval window, bool signed_values) {
  if (signed_values) return {{0.5 * window.low, 0.5 * window.high}, true};
  const std::vector<float> some = scattered_values(values, 20'000, 0);
  std::vector<double> sorted(some.begin(), some.end());
  std::ranges::sort(sorted);
  const auto split = compute::otsu_split(sorted, std::vector<double>(sorted.size(), 1));
  const double low = split ? std::midpoint(sorted[*split], sorted[*split + 1]) : std::midpoint(window.low, window.high);
  return {{low, INFINITY}};
}

}  // namespace tessera
