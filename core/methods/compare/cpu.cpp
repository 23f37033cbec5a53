#include "core/methods/compare/surface_distance.hpp"
#include "core/task/cpu_loops.hpp"

namespace tessera::compare {

namespace {

/// In the voxels of the box.
std::vector<Voxel> surface_voxels(const BitVolume& set, Extent grid) {
  const Extent size = set.size();
  BitVolume surface = without(set, eroded(set));
  std::vector<Voxel> voxels;
  for (std::int64_t row = 0; row < size.rows(); ++row) {
    Voxel at = size.row_start(row);
    // Erosion leaves the ends of the image alone, but they are surface too.
    const auto at_end = [&](int axis) { return grid[axis] > 1 && (at[axis] == 0 || at[axis] + 1 == size[axis]); };
    set.for_each_run(row, [&](int begin, int end) {
      if (at_end(1) || at_end(2)) surface.set_run(begin, end, row);
      surface.set(begin, row);
      surface.set(end - 1, row);
    });
    surface.for_each_run(row, [&](int begin, int end) {
      for (at.x = begin; at.x < end; ++at.x) voxels.push_back(at);
    });
  }
  return voxels;
}

Surface<CpuLoops> surface_on_cpu(CpuLoops& loops, const Runs& runs, Box box, Extent grid) {
  const std::vector<Voxel> voxels = surface_voxels(bits_of(runs, box, grid), grid);
  Surface<CpuLoops> surface{copy_of(loops, voxels), zeros<std::uint8_t>(loops, box.size)};
  for (const Voxel at : voxels) surface.set[at] = 1;
  return surface;
}

}  // namespace

std::vector<float> measure_on_cpu(const Namesakes& pair, Context& context) {
  CpuLoops loops(context);
  CpuLoops::require(10 * pair.box.size.count(), 0);
  std::array<Surface<CpuLoops>, 2> surfaces;
  parallel_each(2, 1, [&](std::int64_t i) {
    surfaces.at(i) = surface_on_cpu(loops, i == 0 ? pair.own : pair.reference, pair.box, pair.grid);
  });
  std::vector<float> squares = read_back<float>(loops, squares_between(loops, surfaces[0], surfaces[1], pair.sides));
  parallel_sort(squares);
  return squares;
}

}  // namespace tessera::compare
