#include "core/methods/strokes/drawing.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/image/resample.hpp"

namespace tessera::strokes {
namespace {

/// A loop lies in one slice, so two axes are enough.
bool lies_around(Box outer, Box inner, Extent grid) {
  int axes = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const bool before = outer.corner[axis] < inner.corner[axis] || outer.corner[axis] == 0;
    const int end = outer.corner[axis] + outer.size[axis];
    const bool after = end > inner.corner[axis] + inner.size[axis] || end == grid[axis];
    axes += grid[axis] > 1 && before && after ? 1 : 0;
  }
  return axes >= 2;
}

Label background_among(const RunsByLabel& shapes, const Labels& strokes, Extent grid) {
  std::map<Label, Box> boxes;
  for (const auto& [label, runs] : shapes) {
    const std::string name = strokes.style(label).name;
    if (name == "Background" || name == "background") return label;
    boxes[label] = box_around(runs, grid);
  }
  // Strokes that come with names would have said so.
  if (strokes.by_hand) return 0;
  for (const auto& [label, box] : boxes) {
    const auto is_inside = [&](const auto& other) {
      return other.first == label || lies_around(box, other.second, grid);
    };
    if (std::ranges::all_of(boxes, is_inside)) return label;
  }
  return 0;
}

}  // namespace

Drawing drawing_on(const Image& image, const Labels& strokes, std::optional<Label> background) {
  constexpr const char* what_to_draw = "draw a line inside each object and a loop around it";
  Drawing drawing;
  if (!strokes.image.empty()) drawing.shapes = runs_by_label(on_grid_of(image, strokes.image));
  if (drawing.shapes.empty()) {
    if (strokes.image.empty() || runs_of(strokes.image).empty())
      throw Error(text("there are no strokes: {}", what_to_draw));
    throw Error(
        text("all the strokes lie off the image, or outside the box or mask that was chosen: {} there", what_to_draw));
  }
  if (background.value_or(0) != 0 && !drawing.shapes.contains(*background))
    throw Error(text("no stroke has the background's label {}: draw a loop around the objects with it", *background));
  if (drawing.shapes.size() == 1) {
    const Label only = drawing.shapes.begin()->first;
    const bool is_loop = background == only || strokes.style(only).name == "Background";
    throw Error(is_loop ? "only the background is drawn: now draw a line inside each object"
                        : "only one label is drawn: now draw a loop around the object, as the background");
  }
  drawing.background = background ? *background : background_among(drawing.shapes, strokes, image.size());
  return drawing;
}

}  // namespace tessera::strokes
