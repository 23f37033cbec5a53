#include "core/compute/sample.hpp"
#include "core/cpu/vectorised.hpp"

#include <array>

namespace tessera {

int sample_size(SampleType type) {
  return with_sample_type(type, [](auto zero) { return static_cast<int>(sizeof zero); });
}

const char* sample_name(SampleType type) {
  constexpr std::array names{"uint8", "int8", "uint16", "int16", "uint32", "int32", "float32", "float64"};
  return names.at(static_cast<int>(type));
}

namespace {

TESSERA_VECTORISED void read_samples(const SampleView view, std::int64_t first_voxel, std::int64_t count,
                                     float* __restrict values, int channel) {
  with_sample_type(view.type, [&]<class T>(T) {
    const T* from = static_cast<const T*>(view.data) + first_voxel * view.channels + channel;
    const auto convert = [&](std::int64_t step) {
      for (std::int64_t i = 0; i < count; ++i) {
        const auto value = static_cast<float>(from[i * step]);
        values[i] = std::is_floating_point_v<T> ? SampleView::finite(value) : value;
      }
    };
    // Only a constant step lets the compiler use vectors.
    view.channels == 1 ? convert(1) : convert(view.channels);
  });
  if (!view.validity) return;
  for (std::int64_t i = 0; i < count; ++i) values[i] = view.validity[first_voxel + i] ? values[i] : no_value;
}

}  // namespace

void SampleView::read(std::int64_t first_voxel, std::int64_t count, float* values, int channel) const {
  read_samples(*this, first_voxel, count, values, channel);
}

}  // namespace tessera
