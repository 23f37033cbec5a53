// Objects from a few strokes, by the random walker of Grady (2006).
//
// The paper's weights depend on the image's whole range, in which air and bone drown the edges between organs. Here,
// for each object, the image is first scaled by its variation under that object's strokes, flattened far from their
// values, and denoised. The walk is worked out on a grid that suits the strokes' extent, and its borders are then
// decided voxel by voxel. The paper puts a border at a chance of a half; where no edge holds the walk, that lies close
// around the line, so there the level follows the loop and the grey values instead.
#pragma once

#include "core/methods/strokes/grid.hpp"
#include "core/task/context.hpp"

namespace tessera::strokes {

/// The walk's result on the grid of one group of objects, from which the next can start.
struct Solution {
  Grid grid;
  std::vector<Label> labels;  ///< By object.
  std::vector<Mark> marks;
  Image probabilities{};  ///< Of each object from 1, one grid after another along z.
};

struct Params {
  /// For label 1, 2 and so on, with the last for all others: by how many steps its border is to be drawn in.
  std::vector<double> tightness{0};
  /// They only save time. Without any, the labels are the same on every device.
  std::vector<Solution> earlier{};
};

/// The objects that the user should look at.
struct Doubts {
  std::vector<Label> cut{};        ///< Those that reach an end of their grid inside the image.
  std::vector<Label> estimated{};  ///< Those that no edge held, so that their loop set the level.
  std::vector<Label> faint{};      ///< Those of them that look much like their surroundings.
  std::vector<Label> collapsed{};  ///< Those that are little more than their strokes.
};

struct Result {
  Image labels;  ///< With the background as 0. The voxels of strokes keep their labels.
  std::vector<Solution> solutions{};
  int steps = 0;  ///< Of the solver, over all objects.
  Doubts doubts{};
};

/// Divides the first frame of `image`, with all its bands, among the labels of a drawing.
using Segmenter = Result (*)(const Image& image, const Drawing& drawing, const Params& params, Context& context);

Result segment_on_cpu(const Image& image, const Drawing& drawing, const Params& params, Context& context);

}  // namespace tessera::strokes
