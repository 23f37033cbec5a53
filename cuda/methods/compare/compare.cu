#include "core/labels/device_runs.hpp"
#include "core/methods/compare/surface_distance.hpp"
#include "cuda/backends.hpp"
#include "cuda/runtime/algorithms.hpp"
#include "cuda/runtime/loops.cuh"

namespace tessera::gpu {

namespace {

using namespace compare;

Surface<GpuLoops> surface_of(GpuLoops& loops, const Runs& runs, Box box, Extent grid) {
  const auto all_inside = ones_on<std::uint8_t>(loops, runs, box, grid);
  const DeviceArray<int> counts(2);
  counts.fill_bytes(0);
  const MaskView inside = all_inside;
  int* found = counts.data();
  int* listed = found + 1;
  auto all_set = where(loops, box.size, [=] __device__(Voxel at) {
    if (inside[at] == 0) return false;
    bool is_open = false;
    for (int face = 0; face < face_count; ++face) {
      const Voxel next = across_face(at, face);
      // A flat image has no faces towards the axes that it lacks.
      if ((next.y != at.y && grid.y == 1) || (next.z != at.z && grid.z == 1)) continue;
      is_open = is_open || !inside.size.contains(next) || inside[next] == 0;
    }
    if (is_open) atomic_add(*found, 1);
    return is_open;
  });

  Volume<GpuLoops, Voxel> all_voxels({counts.read()});
  const MaskView set = all_set;
  Voxel* voxels = all_voxels.data;
  GpuLoops::each(box.size, [=] __device__(Voxel at) {
    if (set[at] != 0) voxels[atomic_add(*listed, 1)] = at;
  });
  return {std::move(all_voxels), std::move(all_set)};
}

}  // namespace

std::vector<float> compare_ruler(const Namesakes& pair, Context& context) {
  GpuLoops loops(context);
  GpuLoops::require(11 * pair.box.size.count(), 0);
  const auto squares = squares_between(loops, surface_of(loops, pair.own, pair.box, pair.grid),
                                       surface_of(loops, pair.reference, pair.box, pair.grid), pair.sides);
  return sorted(squares.data, squares.size.count()).read_all();
}

}  // namespace tessera::gpu
