#pragma once

#include <stop_token>
#include <vector>
#include "core/labels/label_image.hpp"

namespace tessera {

/// A corner of a pixel: that of pixel (x, y) with the lowest coordinates.
struct Corner {
  int x = 0, y = 0;

  bool operator==(const Corner&) const = default;
};

/// A closed line that touches itself nowhere. The first corner is not repeated.
using Ring = std::vector<Corner>;
/// A shell and then its holes.
using Polygon = std::vector<Ring>;

/// For each of `present`, which are the labels of a 2D image in ascending order: a polygon along the pixel edges for
/// each of its 4-connected parts. They are valid as OGC has it: rings meet only in single points.
std::vector<std::vector<Polygon>> trace_outlines(const Image& labels, const std::vector<Label>& present,
                                                 const std::stop_token& stop = {});

}  // namespace tessera
