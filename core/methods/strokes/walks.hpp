// The walk of each object of a group, on its own scale.
#pragma once

#include <algorithm>

#include "core/image/device_image.hpp"
#include "core/methods/strokes/strokes.hpp"
#include "core/methods/strokes/walker.hpp"

namespace tessera::strokes {

template <class Loops>
Volume<Loops, Object> marked_cells(Loops& loops, Extent size, const std::vector<Mark>& marks) {
  auto all = generate<Object>(loops, size, [] TESSERA_BODY(Voxel) { return unmarked; });
  const auto mark_list = copy_of(loops, marks);
  const Mark* listed = mark_list.data;
  Object* marked = all.data;
  loops.each(mark_list.size, [=] TESSERA_BODY(Voxel at) { marked[listed[at.x].cell] = listed[at.x].object; });
  return all;
}

/// The walker's links. A longer side of a cell carries less, as it would of heat.
template <class Loops>
PlaneStack<Loops> links_between(Loops& loops, Planes features, Vec3 sides) {
  PlaneStack<Loops> stack = likeness(loops, features, 0.7F, 0.0005F);
  const double finest = std::min({sides.x, sides.y, features.size.z > 1 ? sides.z : sides.x});
  for (int axis = 0; axis < 3; ++axis) {
    const VolumeView<float> links = stack.plane(axis);
    const auto share = static_cast<float>(finest * finest / (sides[axis] * sides[axis]));
    loops.each(links.size, [=] TESSERA_BODY(Voxel cell) { links[cell] *= share; });
  }
  return stack;
}

/// The earlier solution that has a label, or null.
inline const Solution* solution_with(Label label, const std::vector<Solution>& earlier) {
  const auto found =
      std::ranges::find_if(earlier, [&](const Solution& one) { return std::ranges::count(one.labels, label) > 0; });
  return found == earlier.end() ? nullptr : &*found;
}

/// Fills `probabilities` with what an earlier solution found for a label, and with 0 where it found nothing.
template <class Loops>
void guess(Loops& loops, const Solution* earlier, Label label, const Grid& grid, VolumeView<float> probabilities) {
  const float* known = nullptr;
  const Grid old = earlier ? earlier->grid : Grid();
  if (earlier) {
    const auto object = std::ranges::find(earlier->labels, label) - earlier->labels.begin();
    known = static_cast<const float*>(loops.upload(earlier->probabilities).data) + (object - 1) * old.size.count();
  }
  loops.each(grid.size, [=] TESSERA_BODY(Voxel cell) {
    const Voxel there = old.cell_of(grid.first_voxel(cell));
    probabilities[cell] = known && old.size.contains(there) ? known[old.size.offset(there)] : 0;
  });
}

/// One group of objects on its grid.
template <class Loops>
struct Cells {
  Vec3 sides;
  PlaneStack<Loops> means;
  Volume<Loops, Object> marked;
  std::vector<std::vector<float>> under_marks;
  Volume<Loops, Scale> scales;  ///< For all objects together, as are the features.
  PlaneStack<Loops> features;

  Cells(Loops& loops, const Image& image, SampleView view, const Solution& solution)
      : sides(voxel_sides(image).lengths),
        means(cell_means(loops, view, image.size(), solution.grid)),
        marked(marked_cells(loops, means.size, solution.marks)),
        under_marks(strokes::under_marks(loops, means, solution.marks)),
        scales(copy_of(loops, pooled_scales(under_marks, solution.marks))),
        features(features_of(loops, means, scales.data)) {
    for (int axis = 0; axis < 3; ++axis) sides[axis] *= solution.grid.factor[axis];
  }
};

/// The probabilities of each object from 1. It adds the solver's steps to `steps`.
template <class Loops>
PlaneStack<Loops> walk(Loops& loops, const Cells<Loops>& cells, const Solution& solution,
                       const std::vector<Solution>& earlier, int& steps) {
  const int objects = static_cast<int>(solution.labels.size()) - 1;
  PlaneStack<Loops> solved(solution.grid.size, objects);
  const std::vector<Scale> pooled = pooled_scales(cells.under_marks, solution.marks);
  const auto usual_links = links_between(loops, cells.features, cells.sides);
  Walker<Loops> usual(loops, usual_links, cells.marked);
  for (int index = 0; index < objects; ++index) {
    loops.context().report("Following the strokes", 1.0 * index / objects);
    const auto object = static_cast<Object>(index + 1);
    const Solution* last = solution_with(solution.labels[object], earlier);
    guess(loops, last, solution.labels[object], solution.grid, solved.plane(index));
    if (last && last->grid == solution.grid && last->labels == solution.labels && last->marks == solution.marks)
      continue;
    const auto solve_with = [&, own_marks = std::ranges::count(solution.marks, object, &Mark::object)](auto&& walker) {
      steps += walker.solve(object, own_marks + 1, solved.plane(index));
    };
    if (const auto scales = own_scales(cells.under_marks, solution.marks, object); scales != pooled) {
      const auto features = features_of(loops, cells.means, copy_of(loops, scales).data);
      solve_with(Walker<Loops>(loops, links_between(loops, features, cells.sides), cells.marked));
    } else {
      solve_with(usual);
    }
  }
  return solved;
}

}  // namespace tessera::strokes
