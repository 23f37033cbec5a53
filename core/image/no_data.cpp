#include "core/image/no_data.hpp"

#include <algorithm>

#include "core/compute/atomics.hpp"
#include "core/cpu/parallel.hpp"

namespace tessera {
namespace {

constexpr std::int64_t voxels_per_piece = 1 << 16;

using Declared = std::vector<std::optional<double>>;

/// A value declared for floats may have been written with more digits than they hold.
template <class T>
bool equals(T sample, const std::optional<double>& declared) {
  if (!declared) return false;
  return std::is_same_v<T, float> ? static_cast<float>(sample) == static_cast<float>(*declared) : sample == *declared;
}

/// The channels whose declared value, where it is not in all of them, is no commoner than the values next to it.
template <class T>
std::vector<bool> clipped_channels(std::span<const T> samples, const Declared& declared) {
  const auto channels = std::ssize(declared);
  std::vector<bool> clipped(channels);
  if (channels == 1 || std::is_floating_point_v<T>) return clipped;
  std::vector<std::int64_t> alone(channels);
  std::vector<std::int64_t> next_to(channels);
  parallel_for(std::ssize(samples) / channels, voxels_per_piece, [&](std::int64_t begin, std::int64_t end) {
    std::vector<std::int64_t> own_alone(channels);
    std::vector<std::int64_t> own_next(channels);
    for (const T* pixel = &samples[begin * channels]; pixel != samples.data() + end * channels; pixel += channels) {
      int matches = 0;
      for (int i = 0; i < channels; ++i) matches += equals(pixel[i], declared[i]) ? 1 : 0;
      for (int i = 0; i < channels && matches < channels; ++i) {
        own_alone[i] += equals(pixel[i], declared[i]) ? 1 : 0;
        own_next[i] += declared[i] && pixel[i] != *declared[i] && std::abs(pixel[i] - *declared[i]) <= 3 ? 1 : 0;
      }
    }
    for (int i = 0; i < channels; ++i) {
      atomic_add(alone[i], own_alone[i]);
      atomic_add(next_to[i], own_next[i]);
    }
  });
  for (int i = 0; i < channels; ++i) clipped[i] = alone[i] <= 2 * next_to[i];
  return clipped;
}

template <class T>
void mark_valid(const Image& image, const Declared& declared, std::span<std::uint8_t> valid) {
  const auto samples = image.samples<T>();
  const std::vector<bool> clipped = clipped_channels(samples, declared);
  const auto before = image.validity() ? image.validity()->samples<std::uint8_t>() : std::span<const std::uint8_t>();
  const int channels = image.channels();
  parallel_each(std::ssize(valid), voxels_per_piece, [&](std::int64_t i) {
    int matches = 0;
    bool missing = !before.empty() && before[i % before.size()] == 0;
    for (int channel = 0; channel < channels; ++channel) {
      const T sample = samples[i * channels + channel];
      const bool match = equals(sample, declared[channel]);
      matches += match ? 1 : 0;
      missing = missing || (match && !clipped[channel]) || !has_value(SampleView::finite(static_cast<float>(sample)));
    }
    valid[i] = missing || matches == channels ? 0 : 1;
  });
}

template <class Real>
Image as_reals(const Image& image) {
  Image result(sample_type_of<Real>(), image.size(), image.geometry(), image.channels(), image.frames());
  result.metadata() = image.metadata();
  const auto valid = image.validity()->samples<std::uint8_t>();
  const auto to = result.writable<Real>();
  const int channels = image.channels();
  with_sample_type(image.type(), [&]<class T>(T) {
    const auto from = image.samples<T>();
    parallel_each(image.sample_count(), voxels_per_piece, [&](std::int64_t i) {
      to[i] = valid[i / channels % valid.size()] != 0 ? static_cast<Real>(from[i]) : no_value;
    });
  });
  return result;
}

/// Tells which channels of a voxel without data are to blame for that.
template <class T>
struct Gaps {
  std::span<const T> samples;
  std::vector<std::vector<double>> declared;  ///< For each channel.

  bool is_missing(std::int64_t voxel, int channel) const {
    const T sample = samples[voxel * std::ssize(declared) + channel];
    return !has_value(SampleView::finite(static_cast<float>(sample))) ||
           std::ranges::any_of(declared[channel], [&](double value) { return equals(sample, value); });
  }

  /// If none is missing, a mask has taken them all.
  bool is_partial(std::int64_t voxel) const {
    int missing = 0;
    for (int channel = 0; channel < std::ssize(declared); ++channel) missing += is_missing(voxel, channel) ? 1 : 0;
    return missing > 0 && missing < std::ssize(declared);
  }
};

template <class T>
Image split_by_band(const Image& image) {
  Gaps<T> gaps{image.samples<T>(), image.metadata().no_data};
  gaps.declared.resize(image.channels());
  const auto valid = image.validity()->samples<std::uint8_t>();
  const auto is_partial = [&](std::int64_t voxel) { return valid[voxel] == 0 && gaps.is_partial(voxel); };
  std::int64_t first = 0;
  while (first < image.size().count() && !is_partial(first)) ++first;
  if (first == image.size().count()) return image;
  Image result = as_reals<float>(image);
  const auto to = result.writable<float>();
  parallel_each(image.size().count(), voxels_per_piece, [&](std::int64_t voxel) {
    if (!is_partial(voxel)) return;
    for (int channel = 0; channel < image.channels(); ++channel) {
      const std::int64_t index = voxel * image.channels() + channel;
      if (!gaps.is_missing(voxel, channel)) to[index] = static_cast<float>(gaps.samples[index]);
    }
  });
  return result;
}

void note_declared(const Declared& of_channel, Bands& bands) {
  for (std::size_t channel = 0; channel < of_channel.size(); ++channel) {
    const std::optional<double>& value = of_channel[channel];
    if (!value) continue;
    bands.no_data.resize(of_channel.size());
    bands.no_data[channel].push_back(*value);
  }
}

}  // namespace

Image with_no_data(Image image, const Declared& of_channel) {
  Image validity(SampleType::uint8, image.size(), image.geometry(), 1, image.frames());
  const auto valid = validity.writable<std::uint8_t>();
  with_sample_type(image.type(), [&]<class T>(T) { mark_valid<T>(image, of_channel, valid); });
  if (std::ranges::find(valid, 0) == valid.end()) return image;
  image.set_validity(std::move(validity));
  if (image.channels() > 1) note_declared(of_channel, image.metadata());
  return image;
}

Image with_no_data(Image image, double value) {
  const Declared of_channel(image.channels(), value);
  return with_no_data(std::move(image), of_channel);
}

Image with_gaps_as_nan(const Image& image) {
  if (!image.validity()) return image;
  const bool fits_float = sample_size(image.type()) <= 2 || image.type() == SampleType::float32;
  return fits_float ? as_reals<float>(image) : as_reals<double>(image);
}

Image with_gaps_by_band(const Image& image) {
  if (!image.validity() || image.channels() == 1) return image;
  return with_sample_type(image.type(), [&]<class T>(T) { return split_by_band<T>(image); });
}

}  // namespace tessera
