#include "core/image/stack.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "core/compute/atomics.hpp"
#include "core/cpu/parallel.hpp"
#include "core/image/no_data.hpp"
#include "core/image/resample.hpp"

namespace tessera {
namespace {

/// What `list` says of each band of both images; nothing if neither has it.
template <class T>
std::vector<T> for_both(std::vector<T> Bands::* list, const Image& first, const Image& second) {
  std::vector<T> all = first.metadata().*list;
  const std::vector<T>& others = second.metadata().*list;
  if (all.empty() && others.empty()) return {};
  all.resize(first.channels());
  all.insert(all.end(), others.begin(), others.end());
  all.resize(first.channels() + second.channels());
  return all;
}

template <class T>
void keep_for(const std::vector<int>& channels, std::vector<T>& list) {
  if (list.empty()) return;
  std::vector<T> kept;
  for (const int channel : channels) kept.push_back(list.at(channel));
  list = std::move(kept);
}

}  // namespace

Image with_channels(const Image& image, const std::vector<int>& channels) {
  Image chosen(image.type(), image.size(), image.geometry(), static_cast<int>(channels.size()));
  chosen.metadata() = image.metadata();
  chosen.metadata().colour = false;
  keep_for(channels, chosen.metadata().band_names);
  keep_for(channels, chosen.metadata().wavelengths);
  keep_for(channels, chosen.metadata().scalings);
  keep_for(channels, chosen.metadata().no_data);
  if (image.validity()) chosen.set_validity(image.validity()->frame(0));
  with_sample_type(image.type(), [&]<class T>(T) {
    const T* from = image.samples<T>().data();
    T* to = chosen.writable<T>().data();
    const std::int64_t all = image.channels();
    const std::int64_t kept = std::ssize(channels);
    parallel_for(image.size().count(), 4096, [&](std::int64_t begin, std::int64_t end) {
      for (std::int64_t place = 0; place < kept; ++place) {
        const T* band = from + channels[place];
        for (std::int64_t i = begin; i < end; ++i) to[i * kept + place] = band[i * all];
      }
    });
  });
  return chosen;
}

Image stacked(const Image& first, const Image& second) {
  if (first.frames() > 1 || second.frames() > 1) throw Error("images with several frames cannot be stacked");
  require_one_system(first.geometry(), second.geometry());
  const auto place = [&](Voxel at) { return first.geometry().to_world(centre_of(at)); };
  const Image placed = same_grid(first, second) ? second : resampled(second, first, place, Interpolation::linear);
  const int own = first.channels();
  const int channels = own + second.channels();
  Image all(SampleType::float32, first.size(), first.geometry(), channels);
  static_cast<Subject&>(all.metadata()) = first.metadata();
  all.metadata().files = first.metadata().files;
  all.metadata().warnings = first.metadata().warnings;
  all.metadata().raster = first.metadata().raster;
  all.metadata().band_names = for_both(&Bands::band_names, first, second);
  all.metadata().wavelengths = for_both(&Bands::wavelengths, first, second);
  // A scale counts in a product's stored numbers, whatever is stacked on it.
  all.metadata().scalings = for_both(&Bands::scalings, first, second);
  for (Scaling& scaling : all.metadata().scalings) {
    if (!scaling.of_product) scaling = {.whole = false};
  }
  if (std::ranges::none_of(all.metadata().scalings, &Scaling::of_product)) all.metadata().scalings.clear();

  const std::span<float> values = all.writable<float>();
  const std::array parts{with_gaps_by_band(first), with_gaps_by_band(placed)};
  const SampleView head = parts[0].view();
  const SampleView tail = parts[1].view();
  Image validity(SampleType::uint8, first.size(), first.geometry());
  const auto valid = validity.writable<std::uint8_t>();
  std::int64_t shared = 0;
  parallel_for(first.size().count(), 1 << 16, [&](std::int64_t begin, std::int64_t end) {
    std::int64_t whole = 0;
    for (std::int64_t i = begin; i < end; ++i) {
      const std::span<float> voxel = values.subspan(i * channels, channels);
      for (int channel = 0; channel < channels; ++channel)
        voxel[channel] = channel < own ? head.at(i, channel) : tail.at(i, channel - own);
      valid[i] = std::ranges::all_of(voxel, has_value) ? 1 : 0;
      whole += valid[i];
    }
    atomic_add(shared, whole);
  });
  if (shared == 0) throw Error("it does not overlap the first image; register it first");
  if (shared < first.size().count()) all.set_validity(std::move(validity));
  return all;
}

}  // namespace tessera
