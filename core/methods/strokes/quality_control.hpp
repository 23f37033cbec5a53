#pragma once

#include "core/methods/strokes/border.hpp"
#include "core/methods/strokes/strokes.hpp"
#include "core/methods/strokes/survey.hpp"

namespace tessera::strokes {

/// Notes in `doubts` the objects of one group that are cut off by their grid, and those that have collapsed.
void check_objects(const std::vector<Standing>& standings, const std::vector<Survey>& surveys, const Solution& solution,
                   Extent image_size, Doubts& doubts);

/// Whether an object that an edge holds reaches the end of its grid, so that it most likely goes on.
bool has_sharp_object_cut(const Doubts& doubts);

void add_doubts(const Doubts& added, Doubts& to);

/// The connected components of some objects that hold none of their strokes.
Runs islands_among(const RunsByLabel& shapes, const std::vector<Label>& objects, const Drawing& drawing, Extent grid);

}  // namespace tessera::strokes
