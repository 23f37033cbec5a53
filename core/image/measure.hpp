#pragma once

#include <string>

#include "core/image/image.hpp"

namespace tessera {

struct Distance {
  double amount = 0;
  std::string unit;  ///< "mm", "m", or "px" where the image gives no scale.
};

/// Between two world positions. In an ultrasound picture both must lie in one calibrated region.
Distance distance_in(const Image& image, Vec3 from, Vec3 to);

struct Measurement {
  enum class Kind : std::uint8_t {
    ruler,    ///< From the first point to the second.
    angle,    ///< At the second point.
    ellipse,  ///< About the first point; the others are the ends of its half axes.
  };

  Kind kind = Kind::ruler;
  std::array<Vec3, 3> points{};  ///< World positions.
  std::optional<int> frame{};    ///< The one that it was drawn on. With none it belongs to all.

  bool operator==(const Measurement&) const = default;
};

struct Quantity {
  std::string name;
  double amount = 0;
  std::string unit;
};

/// A length, an angle, or an ellipse's area with the mean, deviation and range of the first channel inside it, in the
/// measurement's own frame of `image`.
std::vector<Quantity> quantities_of(const Measurement& measurement, const Image& image);
/// Those in words, with `between` after each but the last.
std::string measurement_text(const Measurement& measurement, const Image& image, const char* between = ", ");
const char* kind_name(Measurement::Kind kind);

}  // namespace tessera
