#pragma once

#include "core/methods/strokes/border.hpp"
#include "core/methods/strokes/strokes.hpp"
#include "core/methods/strokes/survey.hpp"

namespace tessera::strokes {

/// Notes in `result` the objects of one group that are cut off by their grid, and those that have collapsed.
void check_objects(const std::vector<Standing>& standings, const std::vector<Survey>& surveys, const Solution& solution,
                   Extent image_size, Result& result);

}  // namespace tessera::strokes
