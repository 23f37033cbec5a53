#pragma once

#include <array>
#include <map>
#include <stop_token>
#include <vector>

#include "core/labels/runs.hpp"

namespace tessera {

struct Mesh {
  std::vector<std::array<float, 3>> points;   ///< In the world.
  std::vector<std::array<int, 3>> triangles;  ///< Anticlockwise from outside.

  Vec3 point(int index) const { return {points[index][0], points[index][1], points[index][2]}; }
};

/// A smooth surface around runs of the voxels of `grid`.
/// It is closed and manifold: every edge has two triangles, and voxels that meet only at an edge or a corner stay
/// apart. No point is more than half a voxel from the voxels' own surface. The 3D view and STL files both show this.
Mesh mesh_of(const Runs& runs, const Image& grid, const std::stop_token& stop = {});

/// The same for the runs that `runs_where` finds.
Mesh mesh_of(const Image& image, const std::function<bool(Label)>& inside, const LabelSums& sums,
             const std::stop_token& stop = {});

/// A mesh for each label that has voxels.
std::map<Label, Mesh> meshes_of(const Image& labels, const std::stop_token& stop = {});

double area_of(const Mesh& mesh);

}  // namespace tessera
