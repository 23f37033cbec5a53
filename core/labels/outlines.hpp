#pragma once

#include <span>
#include <vector>

#include "core/labels/runs.hpp"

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

/// A polygon along the pixel edges for each 4-connected part of one label of a 2D image, from all its runs. They are
/// valid as OGC has it: rings meet only in single points.
std::vector<Polygon> trace_outlines(const Image& labels, std::span<const LabelRun> runs);

/// Whether that would be a single polygon.
bool is_one_part(std::span<const LabelRun> runs, int width);

}  // namespace tessera
