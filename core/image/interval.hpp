#pragma once

#include <optional>

namespace tessera {

/// Both bounds belong to it.
struct Interval {
  double low = 0, high = 0;
  bool operator==(const Interval&) const = default;
};

/// A part of a plane, or of some slices. In pixels, 0 is the outer edge of the first, so 0 to 10 holds ten.
struct Rectangle {
  Interval x, y;
  std::optional<Interval> z{};  ///< Without it, all slices.
  bool operator==(const Rectangle&) const = default;
};

}  // namespace tessera
