// Between the host's runs and a device's volumes.
#pragma once

#include <utility>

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
  each_entry(loops, list.size.x, [=] TESSERA_BODY(int index) {
    const LabelRun run = listed[index];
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

/// Calls `visit(run)` for the runs of one row of a box of a grid.
template <class T, class Visit>
TESSERA_HD void for_each_run_in_row(VolumeView<T> labels, Voxel start, Voxel corner, Extent grid, const Visit& visit) {
  const T* row = &labels[start];
  const std::int64_t first = grid.offset(Box{corner, labels.size}.outer(start));
  for (int x = 0, end = 0; x < labels.size.x; x = end) {
    while (end < labels.size.x && row[end] == row[x]) ++end;
    if (row[x] != 0) visit(LabelRun{first + x, end - x, row[x]});
  }
}

/// The labels of a box of a grid as runs on the host. From a GPU only the runs are fetched.
template <class T, class Loops>
RunsByLabel shapes_from(Loops& loops, Volume<Loops, T> all_labels, Voxel corner, Extent grid) {
  if (Loops::on_host) return runs_by_label(to_image(loops, std::move(all_labels), {}), corner, grid);
  const VolumeView<T> labels = all_labels;
  const Volume<Loops, int> all_places({labels.size.y, labels.size.z});
  const VolumeView<int> places = all_places;
  loops.each_row(labels.size, [=] TESSERA_BODY(Voxel start) {
    int count = 0;
    for_each_run_in_row(labels, start, corner, grid, [&](LabelRun) { ++count; });
    places[{start.y, start.z}] = count;
  });
  std::vector<int> starts = read_back<int>(loops, places);
  int total = 0;
  for (int& start : starts) total += std::exchange(start, total);
  loops.write(starts.data(), places.data, starts.size() * sizeof(int));

  const Volume<Loops, LabelRun> all_runs({total});
  LabelRun* runs = all_runs.data;
  loops.each_row(labels.size, [=] TESSERA_BODY(Voxel start) {
    LabelRun* next = runs + places[{start.y, start.z}];
    for_each_run_in_row(labels, start, corner, grid, [&](LabelRun run) { *next++ = run; });
  });
  const Scratch<LabelRun> fetched(total, Buffer::Use::image);
  loops.read(runs, fetched.data(), fetched.span().size_bytes());
  return runs_by_label(fetched.span());
}

}  // namespace tessera::compute
