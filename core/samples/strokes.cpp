#include "core/samples/strokes.hpp"

#include <algorithm>

#include "core/labels/runs.hpp"

namespace tessera {
namespace {

Runs in_largest_slice(const Runs& runs, Extent grid, int axis) {
  std::vector<std::int64_t> sizes(grid[axis]);
  for (const LabelRun& run : runs) sizes[grid.voxel(run.first)[axis]] += run.count;
  Box slice{{}, grid};
  slice.corner[axis] = static_cast<int>(std::ranges::max_element(sizes) - sizes.begin());
  slice.size[axis] = 1;
  return clipped(runs, slice, grid);
}

/// The voxels of the slice that are just `gap` steps from the runs.
Runs loop_around(const Runs& runs, Extent grid, int axis, int gap, Label label) {
  Voxel margin{gap, gap, gap};
  margin[axis] = 0;
  const Box box = widened(box_around(runs, grid), margin, grid);
  BitVolume near = bits_of(runs, box, grid);
  for (int step = 1; step < gap; ++step) near = dilated(near);
  return runs_of(without(dilated(near), near), box.corner, grid, label);
}

}  // namespace

Labels strokes_for(const Image& truth, const std::vector<Label>& labels) {
  const Extent size = truth.size();
  const Label background = std::ranges::max(labels) + 1;
  const int gap = std::max(3, std::max(size.x, size.y) / 30);
  const RunsByLabel shapes = runs_by_label(truth);
  Image strokes = Image::zeros(label_type(background), size, truth.geometry());
  for (const int axis : size.z > 1 ? std::vector{2, 1} : std::vector{2}) {
    for (const Label label : labels) {
      const Runs slice = in_largest_slice(shapes.at(label), size, axis);
      paint_runs(strokes, loop_around(slice, size, axis, gap, background));
    }
  }
  // Loops keep off the other objects.
  for (const Label label : labels) {
    Runs own = shapes.at(label);
    for (LabelRun& run : own) run.label = 0;
    paint_runs(strokes, own);
    for (const int axis : {2, 1}) {
      const LabelRun longest = std::ranges::max(in_largest_slice(shapes.at(label), size, axis), {}, &LabelRun::count);
      paint_runs(strokes, {{longest.first + longest.count / 5, longest.count - 2 * (longest.count / 5), label}});
    }
  }
  return {strokes, {{background, {"Background", 0xE6E9EE}}}};
}

}  // namespace tessera
