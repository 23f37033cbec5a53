#pragma once

#include "core/methods/strokes/grid.hpp"

namespace tessera::strokes {

/// The cells that loops enclose, ascending: those that have background marks on both sides along two axes, and that
/// can be reached from an object's mark through such cells. A loop may have gaps, and may run off a 2D image.
std::vector<int> looped_cells(Extent size, const std::vector<Mark>& marks);

}  // namespace tessera::strokes
