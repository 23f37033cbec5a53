#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

namespace tessera {

/// Rows of 0xAARRGGBB pixels from the top. A pixel is opaque, or 0 where there is nothing to show.
struct Picture {
  int width = 0, height = 0;
  std::vector<std::uint32_t> pixels;

  Picture() = default;
  Picture(int columns, int rows) : width(columns), height(rows), pixels(static_cast<std::size_t>(columns) * rows) {}

  std::uint32_t* row(std::int64_t y) { return pixels.data() + y * width; }
  const std::uint32_t* row(std::int64_t y) const { return pixels.data() + y * width; }
};

/// `colour` laid over `pixel` with a weight of 0 to 256.
inline std::uint32_t blend(std::uint32_t pixel, std::uint32_t colour, std::uint32_t weight) {
  const auto mix = [&](std::uint32_t mask) {
    return ((pixel & mask) * (256 - weight) + (colour & mask) * weight) >> 8 & mask;
  };
  return weight == 0 ? pixel : 0xFF000000 | mix(0xFF00FF) | mix(0x00FF00);
}

inline std::uint32_t weight_of(double opacity) { return std::lround(256 * std::clamp(opacity, 0.0, 1.0)); }

}  // namespace tessera
