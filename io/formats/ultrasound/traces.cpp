#include "io/formats/ultrasound/traces.hpp"

#include <numeric>

#include "core/base/text.hpp"
#include "core/cpu/memory.hpp"
#include "core/cpu/parallel.hpp"

namespace tessera::io {
namespace {

struct ArrayAxis {
  int length = 1;
  std::int64_t stride = 0;
};

/// As time, elements, waves and frames.
std::array<ArrayAxis, 4> axes_in_order(const std::vector<int>& shape, int waves) {
  if (shape.size() > 4) throw Error(text("its samples have {} axes, where four would hold frames", shape.size()));
  const bool time_is_fastest = shape[0] >= 256 && shape[0] > shape[1];
  const auto time = time_is_fastest ? 0 : std::ranges::max_element(shape) - shape.begin();
  std::vector<int> order(shape.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](int axis) { return std::pair(std::abs(axis - time), -shape[axis]); });
  std::array<ArrayAxis, 4> axes;
  for (std::size_t i = 0; i < order.size(); ++i)
    axes[i] = {shape[order[i]],
               std::reduce(shape.begin(), shape.begin() + order[i], std::int64_t{1}, std::multiplies())};
  if (waves > 1 && axes[2].length != waves && axes[3].length == waves) std::swap(axes[2], axes[3]);
  if (waves > 1 && axes[2].length != waves && axes[2].length > 1 && axes[1].length == waves)
    std::swap(axes[1], axes[2]);
  return axes;
}

void copy_trace(const NamedArray& from, std::int64_t first, ArrayAxis time, float* to) {
  const int channels = from.values.channels();
  const float* values = from.numbers().data() + first * channels;
  for (std::int64_t i = 0; i < time.length; ++i) {
    for (int channel = 0; channel < channels; ++channel)
      to[i * channels + channel] = values[i * time.stride * channels + channel];
  }
}

}  // namespace

bool is_trace_list(const NamedArray& samples, const Acquisition& acquisition) {
  return samples.shape.size() == 2 && acquisition.senders && acquisition.receivers &&
         acquisition.senders->count() == acquisition.receivers->count() &&
         std::ranges::count(samples.shape, acquisition.senders->count()) > 0;
}

Image full_matrix(const NamedArray& samples, const Acquisition& acquisition) {
  const auto senders = acquisition.senders->numbers();
  const auto receivers = acquisition.receivers->numbers();
  const auto is_element = [](float number) { return number >= 0 && number <= 4096; };
  if (!std::ranges::all_of(senders, is_element) || !std::ranges::all_of(receivers, is_element))
    throw Error("its tx and rx are not the numbers of elements");
  const float first = std::min(std::ranges::min(senders), std::ranges::min(receivers));
  const int elements = 1 + static_cast<int>(std::max(std::ranges::max(senders), std::ranges::max(receivers)) - first);
  const bool time_is_fastest = samples.shape[1] == std::ssize(senders);
  const ArrayAxis time =
      time_is_fastest ? ArrayAxis{samples.shape[0], 1} : ArrayAxis{samples.shape[1], samples.shape[0]};
  const Extent size{time.length, elements, elements};
  const int channels = samples.values.channels();
  require_memory(4 * size.count() * channels, "check its tx and rx");
  Image matrix(SampleType::float32, size, {}, channels);
  const auto values = matrix.writable<float>();
  std::ranges::fill(values, 0);
  for (const bool swapped : {true, false}) {
    for (int trace = 0; trace < std::ssize(senders); ++trace) {
      const auto sender = static_cast<int>(senders[trace] - first);
      const auto receiver = static_cast<int>(receivers[trace] - first);
      const Voxel start = swapped ? Voxel{0, sender, receiver} : Voxel{0, receiver, sender};
      copy_trace(samples, time_is_fastest ? std::int64_t{trace} * time.length : trace, time,
                 &values[size.offset(start) * channels]);
    }
  }
  return matrix;
}

Image arranged(const NamedArray& samples, int waves) {
  const auto [time, elements, third, fourth] = axes_in_order(samples.shape, waves);
  if (waves == 0) waves = third.length;
  if (third.length % waves != 0) {
    throw Error(text("{} waves are given, but its samples have {} of {} elements and {} times", waves, third.length,
                     elements.length, time.length));
  }
  const int channels = samples.values.channels();
  const Extent traces{elements.length, third.length, fourth.length};
  Image ordered(SampleType::float32, {time.length, elements.length, waves}, {}, channels,
                third.length / waves * fourth.length);
  const auto values = ordered.writable<float>();
  parallel_each(traces.count(), 64, [&](std::int64_t trace) {
    const Voxel at = traces.voxel(trace);
    copy_trace(samples, at.x * elements.stride + at.y * third.stride + at.z * fourth.stride, time,
               &values[trace * time.length * channels]);
  });
  return ordered;
}

bool is_reciprocal(const Image& samples) {
  const Extent size = samples.size();
  if (size.y != size.z || size.y < 8) return false;
  const std::int64_t length = std::int64_t{size.x} * samples.channels();
  const auto trace = [&](int sender, int receiver) {
    return samples.samples<float>().subspan((sender * size.y + receiver) * length, length);
  };
  const auto difference = [](std::span<const float> a, std::span<const float> b) {
    return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0, std::plus(),
                                 [](float x, float y) { return std::isfinite(x - y) ? std::abs(x - y) : 0; });
  };
  // In as many frames or angles, the next one is more alike than the swapped one.
  double swapped = 0;
  double next = 0;
  for (int sender = 0; sender < size.y / 2; ++sender) {
    const int receiver = sender + size.y / 2;
    swapped += difference(trace(sender, receiver), trace(receiver, sender));
    next += difference(trace(sender, receiver), trace(sender + 1, receiver));
  }
  return swapped < 1.05 * next;
}

}  // namespace tessera::io
