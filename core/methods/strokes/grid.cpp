#include "core/methods/strokes/grid.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace tessera::strokes {
namespace {

Box box_for(const Drawing& drawing, Extent size, Vec3 sides) {
  if (drawing.background == 0) return {{}, size};
  Box box;
  for (const auto& [label, runs] : drawing.shapes) box = joined(box, box_around(runs, size));
  return search_box(box, size, sides);
}

Grid grid_over(Box box, const Image& image) {
  const Vec3 sides = voxel_sides(image).lengths;
  const bool flat = image.size().z == 1;
  const bool in_mm = image.geometry().space == Space::patient;
  Grid grid{box, {1, 1, 1}, box.size};
  while (grid.size.count() > (flat ? 200'000 : 600'000)) {
    const auto next_side = [&](int axis) {
      return grid.size[axis] > 1 ? (grid.factor[axis] + 1) * sides[axis] : HUGE_VAL;
    };
    const int axis = std::ranges::min({0, 1, 2}, {}, next_side);
    // Organs are lost in cells of much over 3 mm, so those come only with a whole body.
    if (in_mm && !flat && next_side(axis) > 3.5 && grid.size.count() < 3'000'000) break;
    ++grid.factor[axis];
    grid.size[axis] = ceil_div(box.size[axis], grid.factor[axis]);
  }
  return grid;
}

double longest_side(Box box, Vec3 sides) {
  return std::max({box.size.x * sides.x, box.size.y * sides.y, box.size.z * sides.z});
}

}  // namespace

Box search_box(Box strokes, Extent size, Vec3 sides) {
  const double longest = longest_side(strokes, sides);
  Voxel margin;
  for (int axis = 0; axis < 3; ++axis) {
    // Strokes in one slice say nothing of how far the object goes across it, so no side is left much the shortest.
    const double reach = std::max(0.12 * longest, (longest - strokes.size[axis] * sides[axis]) / 2);
    margin[axis] = static_cast<int>(std::clamp<double>(std::ceil(reach / sides[axis]), 3, size[axis] + 3));
  }
  return widened(strokes, margin, size);
}

Grid grid_for(const Drawing& drawing, const Image& image) {
  return grid_over(box_for(drawing, image.size(), voxel_sides(image).lengths), image);
}

Grid widened(const Grid& grid, const Image& image) {
  const Vec3 sides = voxel_sides(image).lengths;
  Voxel margin;
  for (int axis = 0; axis < 3; ++axis)
    margin[axis] =
        static_cast<int>(std::min<double>(longest_side(grid.box, sides) / 2 / sides[axis], image.size()[axis]));
  return grid_over(widened(grid.box, margin, image.size()), image);
}

std::vector<Label> labels_by_object(const Drawing& drawing) {
  std::vector<Label> labels{0};
  for (const auto& [label, runs] : drawing.shapes) {
    if (label != drawing.background) labels.push_back(label);
  }
  if (labels.size() > unmarked)
    throw Error(text("the strokes have {} labels, and at most {} can be told apart at once",
                     count_text(std::ssize(labels) - 1), unmarked - 1));
  return labels;
}

std::vector<Mark> marks_on(const Grid& grid, const Drawing& drawing, Extent image_size) {
  const std::vector<Label> labels = labels_by_object(drawing);
  std::map<std::pair<int, Object>, int> votes;
  for (const auto& [label, runs] : drawing.shapes) {
    const auto object =
        static_cast<Object>(label == drawing.background ? 0 : std::ranges::find(labels, label) - labels.begin());
    for (const LabelRun& run : runs) {
      Voxel at = image_size.voxel(run.first);
      for (const int end = at.x + run.count; at.x < end;) {
        const Voxel cell = grid.cell_of(at);
        const int next = std::min(end, grid.first_voxel(cell).x + grid.factor.x);
        votes[{static_cast<int>(grid.size.offset(cell)), object}] += next - at.x;
        at.x = next;
      }
    }
  }
  std::vector<Mark> marks;
  int most = 0;
  for (const auto& [key, count] : votes) {
    const auto [cell, object] = key;
    const bool first = marks.empty() || marks.back().cell != cell;
    if (!first && count < most) continue;
    if (!first) marks.pop_back();
    marks.push_back({cell, object});
    most = count;
  }
  return marks;
}

}  // namespace tessera::strokes
