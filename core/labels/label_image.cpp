#include "core/labels/label_image.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/hash.hpp"
#include "core/base/text.hpp"
#include "core/cpu/parallel.hpp"
#include "core/image/frames.hpp"
#include "core/image/summary.hpp"

namespace tessera {
namespace {

Image frame_as_labels(const Image& image) {
  const auto refuse = [&](double value) {
    return Error(
        text("labels must be whole numbers from 0 to {}, but this image holds {:g}", count_text(UINT32_MAX), value));
  };
  const Summary summary = summarise(image);
  if (summary.min < 0 || summary.max > UINT32_MAX) throw refuse(summary.min < 0 ? summary.min : summary.max);
  const SampleView view = image.view();
  return with_sample_type(image.type(), [&]<class T>(T) {
    const auto samples = image.samples<T>();
    return make_labels(image, static_cast<Label>(summary.max), [&](std::int64_t first, std::span<Label> labels) {
      for (std::size_t i = 0; i < labels.size(); ++i) {
        // From the sample itself, since a float holds only 24 bits.
        const double value = has_value(view.at(first + i)) ? samples[first + i] : 0;
        if (value != std::floor(value)) throw refuse(value);
        labels[i] = static_cast<Label>(value);
      }
    });
  });
}

}  // namespace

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

Image as_labels_up_to(Label largest, const Image& labels) {
  if (labels.type() == label_type(largest)) return labels;
  return for_each_frame(labels, [&](const Image& frame) {
    return make_labels(frame, largest, [&](std::int64_t first, std::span<Label> piece) {
      read_labels(frame, first, std::ssize(piece), piece.data());
    });
  });
}

Image as_wide_labels(const Image& labels) { return as_labels_up_to(UINT32_MAX, labels); }

Image as_labels(const Image& image) {
  if (image.channels() != 1) throw Error(text("labels must have one channel, not {}", image.channels()));
  return for_each_frame(image, frame_as_labels);
}

bool looks_like_intensities(const Image& labels) {
  const std::int64_t pairs = labels.size().count() - 1;
  int labelled = 0;
  int differing = 0;
  for (int i = 0; i < 4096 && pairs > 0; ++i) {
    std::array<Label, 2> pair{};
    read_labels(labels, static_cast<std::int64_t>(scramble(i) % pairs), 2, pair.data());
    labelled += pair[0] != 0 ? 1 : 0;
    differing += pair[0] != 0 && pair[0] != pair[1] ? 1 : 0;
  }
  return labelled > 100 && differing > 0.7 * labelled;
}

}  // namespace tessera
