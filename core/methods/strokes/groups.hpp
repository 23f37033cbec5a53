#pragma once

#include "core/methods/strokes/drawing.hpp"

namespace tessera::strokes {

/// Divides a drawing among groups of objects that lie apart, each with the background strokes around it. The grids of
/// the groups do not overlap, so a small lesion is worked on as finely as if it were alone, and a far one leaves it be.
std::vector<Drawing> separate_groups(const Drawing& drawing, const Image& image);

}  // namespace tessera::strokes
