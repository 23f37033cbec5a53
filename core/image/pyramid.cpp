#include "core/image/pyramid.hpp"

#include <algorithm>

#include "core/cpu/parallel.hpp"
#include "core/cpu/vectorised.hpp"

namespace tessera {
namespace {

/// A row with all its channels, and no value where it has no data.
void read_interleaved(const Image& image, std::int64_t row, float* values) {
  const SampleView view = image.view();
  const std::int64_t width = image.size().x;
  SampleView{view.data, nullptr, view.type}.read(row * width * view.channels, width * view.channels, values);
  for (std::int64_t x = 0; view.validity && x < width; ++x) {
    if (view.validity[row * width + x] == 0) std::fill_n(values + x * view.channels, view.channels, no_value);
  }
}

/// For each sample of two rows, the mean of those that have a value among them and their likes in the next pixel, and
/// whether any has. Half of these are not needed, but working on all lets the compiler use vectors.
template <class T>
TESSERA_VECTORISED void square_means(const float* upper, const float* lower, int channels, std::span<T> means,
                                     std::uint8_t* any) {
  TESSERA_INDEPENDENT
  for (std::int64_t i = 0; i < std::ssize(means); ++i) {
    float sum = 0;
    float count = 0;
    const auto add = [&](float value) {
      sum += has_value(value) ? value : 0;
      count += has_value(value) ? 1 : 0;
    };
    add(upper[i]);
    add(upper[i + channels]);
    add(lower[i]);
    add(lower[i + channels]);
    const float mean = sum / larger(count, 1);
    // As a float, the highest 32-bit number is rounded up.
    means[i] = static_cast<T>(sizeof(T) < 4 ? mean : std::min<double>(mean, std::numeric_limits<T>::max()));
    any[i] = count > 0 ? 1 : 0;
  }
}

template <class T>
void halve_rows(const Image& image, std::int64_t begin, std::int64_t end, T* half, std::uint8_t* valid) {
  const int channels = image.channels();
  const std::int64_t width = ceil_div(image.size().x, 2);
  const std::int64_t samples = 2 * width * channels;
  std::vector<float> upper(samples + channels, no_value);
  std::vector<float> lower(upper);
  std::vector<T> means(samples);
  std::vector<std::uint8_t> any(samples);
  for (std::int64_t y = begin; y < end; ++y) {
    read_interleaved(image, 2 * y, upper.data());
    read_interleaved(image, std::min<std::int64_t>(2 * y + 1, image.size().y - 1), lower.data());
    square_means<T>(upper.data(), lower.data(), channels, means, any.data());
    const auto keep_every_other = [&](const auto* from, int count, int step, auto* to) {
      for (int channel = 0; channel < count; ++channel) {
        for (std::int64_t x = 0, last = width; x < last; ++x) to[x * count + channel] = from[x * step + channel];
      }
    };
    keep_every_other(means.data(), channels, 2 * channels, half + y * width * channels);
    keep_every_other(&any[channels - 1], 1, 2 * channels, valid + y * width);
  }
}

Image halved(const Image& image) {
  const Extent from = image.size();
  const Extent size{ceil_div(from.x, 2), ceil_div(from.y, 2), 1};
  Geometry geometry = image.geometry();
  geometry.to_world = geometry.to_world * Affine{{{{2, 0, 0}, {0, 2, 0}, {0, 0, 1}}}, {0.5, 0.5, 0}};
  const int channels = image.channels();
  Image half(image.type(), size, geometry, channels);
  Image validity(SampleType::uint8, size, geometry);
  half.metadata() = image.metadata();
  std::byte* bytes = half.writable_bytes().data();
  const auto valid = validity.writable<std::uint8_t>();
  parallel_for(size.y, rows_per_piece(size.x), [&](std::int64_t begin, std::int64_t end) {
    with_sample_type(image.type(),
                     [&]<class T>(T) { halve_rows(image, begin, end, reinterpret_cast<T*>(bytes), valid.data()); });
  });
  if (image.validity() || !is_integer(image.type())) half.set_validity(std::move(validity));
  return half;
}

}  // namespace

std::vector<Image> pyramid_of(const Image& image) {
  std::vector<Image> levels;
  if (image.size().z > 1 || image.frames() > 1) return levels;
  for (Image last = image; std::max(last.size().x, last.size().y) > 1024;) last = levels.emplace_back(halved(last));
  return levels;
}

}  // namespace tessera
