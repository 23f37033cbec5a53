#include "core/image/sample.hpp"

#include <array>

namespace tessera {

int sample_size(SampleType type) {
  return with_sample_type(type, [](auto zero) { return static_cast<int>(sizeof zero); });
}

const char* sample_name(SampleType type) {
  constexpr std::array names{"uint8", "int8", "uint16", "int16", "uint32", "int32", "float32", "float64"};
  return names.at(static_cast<int>(type));
}

void SampleView::read(std::int64_t first_voxel, std::int64_t count, float* values, int channel) const {
  with_sample_type(type, [&]<class T>(T) {
    const T* from = static_cast<const T*>(data) + first_voxel * channels + channel;
    const std::int64_t step = channels;
    for (std::int64_t i = 0; i < count; ++i) {
      const auto value = static_cast<float>(from[i * step]);
      values[i] = std::is_floating_point_v<T> ? finite(value) : value;
    }
  });
  if (!validity) return;
  for (std::int64_t i = 0; i < count; ++i) values[i] = validity[first_voxel + i] ? values[i] : no_value;
}

}  // namespace tessera
