// Outlines that neighbours share point for point, so that they can be changed without gaps opening.
#pragma once

#include <array>

#include "core/labels/outlines.hpp"

namespace tessera {

/// Positions in the units of `Corner`. The first is not repeated.
using Line = std::vector<std::array<double, 2>>;

/// A ring of a label of this image, with a point wherever the label beside it changes.
Line with_junctions(const Ring& ring, const Image& labels);

/// The same with its steps rounded off (Taubin 1995). Junctions and the image's frame stay, and no corner of a pixel
/// moves as far as half a pixel along an axis, so no two lines can come to cross.
Line smoothed(const Ring& ring, const Image& labels);

}  // namespace tessera
