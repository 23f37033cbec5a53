#include "core/image/summary.hpp"

#include <algorithm>
#include <limits>

#include "core/base/hash.hpp"
#include "core/compute/quantiles.hpp"
#include "core/cpu/parallel.hpp"
#include "core/cpu/vectorised.hpp"
#include "core/image/robust_range.hpp"

namespace tessera {
namespace {

struct Sums {
  double min = std::numeric_limits<double>::infinity(), max = -min, count = 0, sum = 0;
  Vec3 position, weighted_position;

  void add(const Sums& other) {
    min = std::min(min, other.min);
    max = std::max(max, other.max);
    count += other.count;
    sum += other.sum;
    position = position + other.position;
    weighted_position = weighted_position + other.weighted_position;
  }
};

int measured_channels(const Image& image) {
  return image.metadata().colour ? std::min(3, image.channels()) : image.channels();
}

/// The sums along a row of small integers that all count. Summing them as integers lets the compiler use vectors.
template <class T>
TESSERA_VECTORISED Sums sum_plain_row(const T* samples, int width) {
  T least = samples[0];
  T most = samples[0];
  std::int64_t sum = 0;
  std::int64_t moment = 0;
  for (int x = 0; x < width; ++x) {
    least = std::min(least, samples[x]);
    most = std::max(most, samples[x]);
    sum += samples[x];
    moment += std::int64_t{x} * samples[x];
  }
  Sums sums;
  sums.min = least;
  sums.max = most;
  sums.count = width;
  sums.sum = static_cast<double>(sum);
  sums.position.x = width * (width - 1.0) / 2;
  sums.weighted_position.x = static_cast<double>(moment);
  return sums;
}

/// The sums along a row, with positions counted from its start.
template <class T>
Sums sum_along_row(const Image& image, std::int64_t row) {
  const Extent size = image.size();
  const int channels = measured_channels(image);
  const T* samples = image.samples<T>().data() + row * size.x * image.channels();
  const Image* mask = image.validity();
  if constexpr (sizeof(T) <= 2) {
    if (!mask && image.channels() == 1) return sum_plain_row(samples, size.x);
  }
  const std::uint8_t* validity =
      mask ? mask->samples<std::uint8_t>().data() + row % (size.rows() * mask->frames()) * size.x : nullptr;
  Sums sums;
  for (int x = 0; x < size.x; ++x, samples += image.channels()) {
    double total = 0;
    for (int channel = 0; channel < channels; ++channel) total += samples[channel];
    if (!(std::abs(total) <= SampleView::largest) || (validity && !validity[x])) continue;
    const auto [least, most] = std::minmax_element(samples, samples + channels);
    sums.min = std::min<double>(sums.min, *least);
    sums.max = std::max<double>(sums.max, *most);
    sums.count += 1;
    sums.sum += total / channels;
    sums.position.x += x;
    sums.weighted_position.x += x * total / channels;
  }
  return sums;
}

template <class T>
Sums sum_row(const Image& image, std::int64_t row) {
  Sums sums = sum_along_row<T>(image, row);
  const Vec3 start = centre_of(image.size().row_start(row % image.size().rows()));
  sums.position = sums.position + start * sums.count;
  sums.weighted_position = sums.weighted_position + start * sums.sum;
  return sums;
}

}  // namespace

Summary summarise(const Image& image) {
  const std::int64_t rows = image.size().rows() * image.frames();
  const std::int64_t grain = rows_per_piece(image.size().x);
  std::vector<Sums> pieces(ceil_div(rows, grain));
  const auto add_row = with_sample_type(image.type(), []<class T>(T) { return &sum_row<T>; });
  parallel_for(rows, grain, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t row = begin; row < end; ++row) pieces[begin / grain].add(add_row(image, row));
  });
  Sums all;
  for (const Sums& piece : pieces) all.add(piece);
  if (all.count == 0) return {};

  Summary summary{static_cast<std::int64_t>(all.count), all.min, all.max, all.sum / all.count, {}};
  if (all.max > all.min) {
    const Vec3 index = (all.weighted_position - all.position * all.min) * (1 / (all.sum - all.count * all.min));
    summary.centroid = image.geometry().to_world(index);
  }
  return summary;
}

std::vector<float> scattered_values(const Image& image, std::int64_t most, std::optional<int> channel) {
  const std::int64_t count = image.size().count();
  const std::int64_t wanted = std::min(count, most);
  const SampleView view = image.view();
  const int channels = measured_channels(image);
  std::vector<float> values(wanted);
  parallel_each(wanted, 8192, [&](std::int64_t i) {
    // Scattered rather than evenly spaced, which could follow a single column.
    const auto voxel = wanted == count ? i : static_cast<std::int64_t>(scramble(i) % count);
    values[i] = view.at(voxel, channel.value_or(static_cast<int>(i % channels)));
  });
  std::erase_if(values, [](float value) { return !has_value(value); });
  return values;
}

Interval percentiles(const Image& image, double low, double high, std::optional<int> channel) {
  std::vector<float> values = scattered_values(image, 100'000, channel);
  std::erase_if(values, [typical = RobustRange::of(values)](float value) { return !typical.holds(value); });
  if (values.empty()) return {};
  return {compute::quantile(values, low), compute::quantile(values, high)};
}

}  // namespace tessera
