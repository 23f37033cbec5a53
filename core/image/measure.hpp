#pragma once

#include <string>

#include "core/image/planes.hpp"

namespace tessera {

struct Distance {
  double amount = 0;
  std::string unit;  ///< "mm", "m", or "px" where the image gives no scale.
};

/// Between two world positions. In an ultrasound picture both must lie in one calibrated region.
Distance distance_in(const Image& image, Vec3 from, Vec3 to);

/// What calipers that were laid on a lesion know of it.
struct TrackedLesion {
  int number = 0;     ///< From 1. With the UID it is the same at every visit, and for all parts of one that has split.
  std::string uid{};  ///< DICOM's tracking UID.
  std::string label{};
  bool is_node = false;  ///< A lymph node, of which the short axis counts.
  double volume_ml = 0;
  std::uint64_t shape = 0;  ///< A fingerprint of its voxels.

  /// "Lesion 3", which is DICOM's tracking identifier.
  std::string identifier() const { return "Lesion " + std::to_string(number); }
  bool operator==(const TrackedLesion&) const = default;
};

struct Measurement {
  enum class Kind : std::uint8_t {
    ruler,      ///< From the first point to the second.
    angle,      ///< At the second point.
    ellipse,    ///< About the first point; the others are the ends of its half axes.
    diameters,  ///< One from the first point to the second, and one across that from the third to `far_end`.
    arrow,      ///< From the second point to the first.
    note,       ///< Its name, written at the first point.
    target,     ///< A point target of an ultrasound phantom, near the first point.
  };
  Kind kind = Kind::ruler;
  std::array<Vec3, 3> points{};  ///< World positions.
  std::optional<int> frame{};    ///< The one that it was drawn on. With none it belongs to all.
  Vec3 far_end{};
  std::string name{};
  int layer = 0;                      ///< The layer whose values it reads; 0 is the opened image.
  std::optional<ObliqueAxes> turn{};  ///< The planes that it was drawn on, unless they were the stored slices.
  std::optional<TrackedLesion> lesion{};

  /// The points that its kind uses, in the order above.
  std::vector<Vec3> defining_points() const;
  bool operator==(const Measurement&) const = default;
};

struct Quantity {
  std::string name;
  double amount = 0;
  std::string unit;
};

/// A length, an angle, a long and a short diameter, or an ellipse's area with the mean, deviation and range of the
/// first channel inside it, in the measurement's own frame of `image`. PET also has its peak. Arrows, notes and
/// targets have none.
std::vector<Quantity> quantities_of(const Measurement& measurement, const Image& image);

/// The same with the scale of `image`, and the values of an image that lies over it. That may be empty.
std::vector<Quantity> quantities_of(const Measurement& measurement, const Image& image, const Image& values);

/// Quantities in words, with `between` after each but the last.
std::string quantities_text(const std::vector<Quantity>& quantities, const char* between = ", ");

/// The voxels whose centres lie inside an ellipse, in the one layer of them that is nearest to its plane.
std::vector<Voxel> voxels_inside(const Measurement& ellipse, const Image& image);

const char* kind_name(Measurement::Kind kind);

}  // namespace tessera
