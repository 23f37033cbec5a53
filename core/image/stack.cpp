#include "core/image/stack.hpp"

#include <algorithm>

#include "core/base/atomics.hpp"
#include "core/base/error.hpp"
#include "core/cpu/parallel.hpp"
#include "core/image/resample.hpp"

namespace tessera {

Image stacked(const Image& first, const Image& second) {
  if (first.frames() > 1 || second.frames() > 1) throw Error("images with several frames cannot be stacked");
  require_one_system(first.geometry(), second.geometry());
  const auto place = [&](Voxel at) { return first.geometry().to_world(centre_of(at)); };
  const Image placed = same_grid(first, second) ? second : resampled(second, first, place, Interpolation::linear);
  const int own = first.channels(), channels = own + second.channels();
  Image all(SampleType::float32, first.size(), first.geometry(), channels);
  static_cast<Subject&>(all.metadata()) = first.metadata();
  all.metadata().files = first.metadata().files;
  all.metadata().warnings = first.metadata().warnings;
  all.metadata().raster = first.metadata().raster;

  const std::span<float> values = all.writable<float>();
  const SampleView head = first.view(), tail = placed.view();
  std::int64_t shared = 0;
  parallel_for(first.size().count(), 1 << 16, [&](std::int64_t begin, std::int64_t end) {
    std::int64_t whole = 0;
    for (std::int64_t i = begin; i < end; ++i) {
      const std::span<float> voxel = values.subspan(i * channels, channels);
      for (int channel = 0; channel < channels; ++channel)
        voxel[channel] = channel < own ? head.at(i, channel) : tail.at(i, channel - own);
      const bool has_all = std::ranges::all_of(voxel, has_value);
      if (!has_all) std::ranges::fill(voxel, no_value);
      whole += has_all ? 1 : 0;
    }
    add_shared(shared, whole);
  });
  if (shared == 0) throw Error("it does not overlap the first image; register it first");
  return all;
}

}  // namespace tessera
