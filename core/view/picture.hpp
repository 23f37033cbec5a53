#pragma once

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

}  // namespace tessera
