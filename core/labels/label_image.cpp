#include "core/labels/label_image.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/cpu/parallel.hpp"
#include "core/image/summary.hpp"

namespace tessera {

void read_labels(const Image& labels, std::int64_t first_voxel, std::int64_t count, Label* to) {
  with_labels(labels, [&](auto samples) { std::copy_n(samples.data() + first_voxel, count, to); });
}

Image make_labels(const Image& like, Label largest, const std::function<void(std::int64_t, std::span<Label>)>& fill) {
  Image result(label_type(largest), like.size(), like.geometry());
  std::byte* bytes = result.writable_bytes().data();
  parallel_for(like.size().count(), 16384, [&](std::int64_t begin, std::int64_t end) {
    std::vector<Label> piece(end - begin);
    fill(begin, piece);
    with_labels(result, [&]<class T>(std::span<const T>) {
      std::ranges::transform(piece, reinterpret_cast<T*>(bytes) + begin, [](Label l) { return static_cast<T>(l); });
    });
  });
  return result;
}

Image as_labels(const Image& image) {
  if (image.channels() != 1 || image.frames() != 1) throw Error("labels must have one channel and one frame");
  constexpr double largest = (1 << 24) - 1;
  const auto refuse = [&](double value) {
    return Error(text("labels must be whole numbers from 0 to {}, but this image holds {:g}", largest, value));
  };
  const Summary summary = summarise(image);
  if (summary.min < 0 || summary.max > largest) throw refuse(summary.min < 0 ? summary.min : summary.max);
  const SampleView view = image.view();
  return make_labels(image, static_cast<Label>(summary.max), [&](std::int64_t voxel, std::span<Label> labels) {
    for (Label& label : labels) {
      const float value = view.at(voxel++);
      if (has_value(value) && value != std::floor(value)) throw refuse(value);
      label = has_value(value) ? static_cast<Label>(value) : 0;
    }
  });
}

}  // namespace tessera
