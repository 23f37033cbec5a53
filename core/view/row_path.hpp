#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

#include "core/view/slice_plane.hpp"

namespace tessera {

constexpr std::int64_t rows_at_once = 16;

/// The pixels of one row of the picture that fall inside an image, and their indices there.
struct RowPath {
  Vec3 start, step;
  int first = 0, end = 0;

  RowPath(const Viewport& viewport, const Image& image, const Affine& to_index, std::int64_t row)
      : start(to_index(viewport.world_at(0.5, static_cast<double>(row) + 0.5))),
        step(to_index.direction(viewport.right * viewport.pixel_size)) {
    double low = 0;
    double high = viewport.width - 1;
    for (int axis = 0; axis < 3; ++axis) {
      // A hair inside, so that rounding never leaves the image.
      const double near = -0.499 - start[axis];
      const double far = image.size()[axis] - 0.501 - start[axis];
      if (std::abs(step[axis]) < 1e-9) {
        if (near > 0 || far < 0) return;
        step[axis] = 0;
        continue;
      }
      low = std::max(low, std::min(near / step[axis], far / step[axis]));
      high = std::min(high, std::max(near / step[axis], far / step[axis]));
    }
    if (low > high) return;
    first = static_cast<int>(std::ceil(low));
    end = static_cast<int>(high) + 1;
  }

  Vec3 index(int x) const { return start + step * x; }
  /// The index axis that the row follows, unless it is oblique.
  std::optional<int> axis() const {
    if ((step.x != 0) + (step.y != 0) + (step.z != 0) != 1) return {};
    return step.x != 0 ? 0 : step.y != 0 ? 1 : 2;
  }

  /// Calls `body(x, offset of the nearest voxel)` for each pixel.
  template <class Body>
  void for_each_nearest(Extent size, Body body) const {
    if (first >= end) return;
    const auto fixed = [](double value) { return static_cast<std::int64_t>(value * 0x1p32); };
    const Vec3 from = index(first) + Vec3{0.5, 0.5, 0.5};
    std::int64_t i = fixed(from.x);
    std::int64_t j = fixed(from.y);
    std::int64_t k = fixed(from.z);
    const std::int64_t di = fixed(step.x);
    const std::int64_t dj = fixed(step.y);
    const std::int64_t dk = fixed(step.z);
    const std::int64_t row = size.stride(1);
    const std::int64_t slice = size.stride(2);
    for (int x = first; x < end; ++x, i += di, j += dj, k += dk)
      body(x, (i >> 32) + (j >> 32) * row + (k >> 32) * slice);
  }
};

}  // namespace tessera
