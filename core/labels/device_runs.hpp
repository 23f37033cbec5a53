// Between the host's runs and a device's volumes.
#pragma once

#include "core/compute/volume.hpp"
#include "core/image/device_image.hpp"
#include "core/labels/runs.hpp"

namespace tessera::compute {

/// Gives the voxels of runs `value(run, place in it)` in cells that cover a box of their grid.
template <class T, class Loops, class Value>
void paint(Loops& loops, const Runs& runs, Extent grid, Voxel corner, VolumeView<T> cells, const Value& value) {
  if (runs.empty()) return;
  const auto list = copy_of(loops, runs);
  const LabelRun* listed = list.data;
  const Box box{corner, cells.size};
  loops.each(list.size, [=] TESSERA_BODY(Voxel index) {
    const LabelRun run = listed[index.x];
    T* first = &cells[box.inner(grid.voxel(run.first))];
    for (int i = 0; i < run.count; ++i) first[i] = static_cast<T>(value(run, i));
  });
}

/// 1 on the runs, which lie inside the box, and 0 in the rest of it.
template <class T, class Loops>
Volume<Loops, T> ones_on(Loops& loops, const Runs& runs, Box box, Extent grid) {
  auto cells = zeros<T>(loops, box.size);
  paint<T>(loops, runs, grid, box.corner, cells, [] TESSERA_BODY(LabelRun, int) { return 1; });
  return cells;
}

/// The labels of a box of a grid as runs on the host.
template <class T, class Loops>
RunsByLabel shapes_from(Loops& loops, Volume<Loops, T> labels, Voxel corner, Extent grid) {
  const Image image = to_image(loops, std::move(labels), {});
  loops.context().fetch(image);
  return runs_by_label(image, corner, grid);
}

}  // namespace tessera::compute
