#pragma once

#include <cstdint>
#include <type_traits>

#include "core/base/scalar.hpp"

namespace tessera {

enum class SampleType : std::uint8_t { uint8, int8, uint16, int16, uint32, int32, float32, float64 };

/// Calls `body` with a zero of the C++ type that `type` stands for.
template <class Body>
decltype(auto) with_sample_type(SampleType type, Body&& body) {
  switch (type) {
    case SampleType::uint8:
      return body(std::uint8_t{});
    case SampleType::int8:
      return body(std::int8_t{});
    case SampleType::uint16:
      return body(std::uint16_t{});
    case SampleType::int16:
      return body(std::int16_t{});
    case SampleType::uint32:
      return body(std::uint32_t{});
    case SampleType::int32:
      return body(std::int32_t{});
    case SampleType::float32:
      return body(float{});
    default:
      return body(double{});
  }
}

template <class T>
constexpr SampleType sample_type_of() {
  if (std::is_floating_point_v<T>) return sizeof(T) == 4 ? SampleType::float32 : SampleType::float64;
  if (sizeof(T) == 1) return std::is_signed_v<T> ? SampleType::int8 : SampleType::uint8;
  if (sizeof(T) == 2) return std::is_signed_v<T> ? SampleType::int16 : SampleType::uint16;
  return std::is_signed_v<T> ? SampleType::int32 : SampleType::uint32;
}

int sample_size(SampleType type);
const char* sample_name(SampleType type);
inline bool is_integer(SampleType type) { return type < SampleType::float32; }

/// An image's samples as the methods read them, on the host or on a device: as floats, with `no_value` for a voxel
/// that is invalid or not finite. One switch for each read costs less than compiling every kernel for every type.
struct SampleView {
  const void* data = nullptr;
  const std::uint8_t* validity = nullptr;
  SampleType type = SampleType::uint8;
  int channels = 1;

  TESSERA_HD float at(std::int64_t voxel, int channel = 0) const {
    if (validity && !validity[voxel]) return no_value;
    const std::int64_t index = voxel * channels + channel;
    switch (type) {
      case SampleType::uint8:
        return get<std::uint8_t>(index);
      case SampleType::int8:
        return get<std::int8_t>(index);
      case SampleType::uint16:
        return get<std::uint16_t>(index);
      case SampleType::int16:
        return get<std::int16_t>(index);
      case SampleType::uint32:
        return get<std::uint32_t>(index);
      case SampleType::int32:
        return get<std::int32_t>(index);
      case SampleType::float32:
        return finite(get<float>(index));
      default:
        return finite(get<double>(index));
    }
  }

  /// `at` for `count` voxels in a row, much faster.
  void read(std::int64_t first_voxel, std::int64_t count, float* values, int channel = 0) const;

  /// Nothing is measured in such numbers: beyond this lie only infinity and the fill values of GIS and netCDF files.
  static constexpr float largest = 1e36F;
  TESSERA_HD static float finite(float value) { return fabsf(value) <= largest ? value : no_value; }

 private:
  template <class T>
  TESSERA_HD float get(std::int64_t index) const {
    return static_cast<float>(static_cast<const T*>(data)[index]);
  }
};

}  // namespace tessera
