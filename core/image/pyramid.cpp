#include "core/image/pyramid.hpp"

#include <algorithm>

#include "core/cpu/parallel.hpp"

namespace tessera {
namespace {

/// The mean of those that have a value, if any has.
std::optional<float> mean_of_valid(std::array<float, 4> values) {
  float sum = 0;
  float count = 0;
  for (const float value : values) {
    sum += has_value(value) ? value : 0;
    count += has_value(value) ? 1 : 0;
  }
  return count > 0 ? std::optional(sum / count) : std::nullopt;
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
    std::vector<float> upper(2 * size.x, no_value);
    std::vector<float> lower(upper);
    std::vector<float> means(size.x);
    for (std::int64_t y = begin; y < end; ++y) {
      for (int channel = 0; channel < channels; ++channel) {
        image.view().read(2 * y * from.x, from.x, upper.data(), channel);
        image.view().read(std::min<std::int64_t>(2 * y + 1, from.y - 1) * from.x, from.x, lower.data(), channel);
        for (int x = 0; x < size.x; ++x) {
          const auto mean = mean_of_valid({upper[2 * x], upper[2 * x + 1], lower[2 * x], lower[2 * x + 1]});
          means[x] = mean.value_or(0);
          valid[y * size.x + x] = mean ? 1 : 0;
        }
        with_sample_type(image.type(), [&]<class T>(T) {
          T* row = reinterpret_cast<T*>(bytes) + y * size.x * channels + channel;
          for (int x = 0; x < size.x; ++x)
            row[x * channels] = static_cast<T>(std::min<double>(means[x], std::numeric_limits<T>::max()));
        });
      }
    }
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
