#include "core/methods/strokes/groups.hpp"

#include <algorithm>

#include "core/labels/run_components.hpp"
#include "core/methods/strokes/grid.hpp"

namespace tessera::strokes {
namespace {

struct Group {
  Drawing drawing;
  Box strokes;

  void add(Label label, const Runs& runs, Extent grid) {
    Runs& own = drawing.shapes[label];
    const auto added = own.insert(own.end(), runs.begin(), runs.end());
    std::ranges::inplace_merge(own, added, {}, &LabelRun::first);
    strokes = joined(strokes, box_around(runs, grid));
  }
};

/// 0 if they share a voxel.
double gap_between(Box a, Box b, Vec3 sides) {
  Vec3 gap;
  for (int axis = 0; axis < 3; ++axis) {
    const int start = std::max(a.corner[axis], b.corner[axis]);
    const int end = std::min(a.corner[axis] + a.size[axis], b.corner[axis] + b.size[axis]);
    gap[axis] = std::max(0, start - end + 1) * sides[axis];
  }
  return length(gap);
}

/// Joins two groups whose search boxes overlap, or else one without background to the nearest. Returns whether it did.
bool join_two(std::vector<Group>& groups, Extent grid, Vec3 sides) {
  for (auto own = groups.begin(); own != groups.end() && groups.size() > 1; ++own) {
    const auto gap_to = [&, box = search_box(own->strokes, grid, sides)](const Group& other) {
      return &other == &*own ? HUGE_VAL : gap_between(box, search_box(other.strokes, grid, sides), sides);
    };
    const auto nearest = std::ranges::min_element(groups, {}, gap_to);
    if (gap_to(*nearest) > 0 && own->drawing.shapes.contains(own->drawing.background)) continue;
    for (const auto& [label, runs] : own->drawing.shapes) nearest->add(label, runs, grid);
    groups.erase(own);
    return true;
  }
  return false;
}

}  // namespace

std::vector<Drawing> separate_groups(const Drawing& drawing, const Image& image) {
  if (drawing.background == 0 || drawing.shapes.size() == 2) return {drawing};
  const Extent grid = image.size();
  const Vec3 sides = voxel_sides(image).lengths;
  std::vector<Group> groups;
  for (const auto& [label, runs] : drawing.shapes) {
    if (label != drawing.background) groups.push_back({{{{label, runs}}, drawing.background}, box_around(runs, grid)});
  }
  const std::vector<Group> lines = groups;
  for (const Runs& stroke : components_of(drawing.shapes.at(drawing.background), grid)) {
    const auto gap_to = [box = box_around(stroke, grid), sides](const Group& line) {
      return gap_between(box, line.strokes, sides);
    };
    groups[std::ranges::min_element(lines, {}, gap_to) - lines.begin()].add(drawing.background, stroke, grid);
  }
  for (bool joining = true; joining;) joining = join_two(groups, grid, sides);
  std::vector<Drawing> separate;
  for (Group& group : groups) separate.push_back(std::move(group.drawing));
  return separate;
}

}  // namespace tessera::strokes
