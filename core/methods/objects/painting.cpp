#include "core/methods/objects/painting.hpp"

#include <algorithm>

#include "core/cpu/parallel.hpp"

namespace tessera::objects {

Image painted(const Image& objects, const std::vector<Label>& by_row) {
  const auto labels = objects.samples<Label>();
  return make_labels(objects, std::ranges::max(by_row), [&](std::int64_t first, std::span<Label> piece) {
    for (std::size_t i = 0; i < piece.size(); ++i)
      piece[i] = labels[first + i] == 0 ? 0 : by_row[labels[first + i] - 1];
  });
}

Image painted(const Image& objects, const std::vector<float>& by_row) {
  Image image(SampleType::float32, objects.size(), objects.geometry());
  const auto labels = objects.samples<Label>();
  const auto values = image.writable<float>();
  parallel_each(std::ssize(values), 1 << 16,
                [&](std::int64_t i) { values[i] = labels[i] == 0 ? no_value : by_row[labels[i] - 1]; });
  return image;
}

}  // namespace tessera::objects
