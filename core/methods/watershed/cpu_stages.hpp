#pragma once

#include <algorithm>

#include "core/methods/watershed/backend.hpp"

namespace tessera::watershed {

/// The rows beside one row of a volume, by face. Those outside the volume hold `outside`.
template <class T>
class RowsAround {
 public:
  RowsAround(Extent size, T outside) : size_(size), blank_(size.x, outside), padded_(size.x + 2, outside) {}

  /// The row itself is `rows[2] + 1`.
  std::array<const T*, face_count> of(const T* volume, std::int64_t row) {
    const T* own = volume + row * size_.x;
    std::copy_n(own, size_.x, padded_.begin() + 1);
    std::array<const T*, face_count> rows{};
    for (const int face : {0, 1, 4, 5}) {
      rows[face] =
          size_.contains(across_face(size_.row_start(row), face)) ? own + face_step(size_, face) : blank_.data();
    }
    rows[2] = padded_.data();
    rows[3] = padded_.data() + 2;
    return rows;
  }

 private:
  Extent size_;
  std::vector<T> blank_, padded_;
};

Image cpu_relief(const Image& image, const ReliefPlan& plan, const std::stop_token& stop);

struct Drainage {
  Image basins;
  std::vector<Lake> lakes;  ///< By basin, with the floors only.
};

Drainage cpu_drain(const Image& relief, const Context& context);

Scratch<Merge> cpu_join(const Image& relief, const Drainage& drainage, const Context& context);

}  // namespace tessera::watershed
