// Objects from a few strokes, by the random walker of Grady (2006).
//
// The paper's weights depend on the image's whole range, in which air and bone drown the edges between organs. Here the
// image is first scaled by its variation under the strokes, flattened far from their values, and denoised. The walk is
// worked out on a grid that suits the strokes' extent, and its borders are then decided voxel by voxel.
#pragma once

#include "core/methods/strokes/grid.hpp"
#include "core/task/context.hpp"

namespace tessera::strokes {

/// The walk's result on its grid, from which the next can start.
struct Solution {
  Grid grid;
  std::vector<Label> labels;  ///< By object.
  Image probabilities{};      ///< Of each object from 1, one grid after another along z.
};

struct Result {
  Image labels;  ///< With the background as 0. The voxels of strokes keep their labels.
  Solution solution;
  int steps = 0;             ///< Of the solver, over all objects.
  std::vector<Label> cut{};  ///< The objects that reach an end of the grid inside the image.
};

/// Divides the first frame of `image`, with all its bands, among the labels of a drawing. `earlier` may be null, and
/// only saves time. Without it the labels are the same on every device.
using Segmenter = Result (*)(const Image& image, const Drawing& drawing, const Solution* earlier, Context& context);

Result segment_on_cpu(const Image& image, const Drawing& drawing, const Solution* earlier, Context& context);

}  // namespace tessera::strokes
