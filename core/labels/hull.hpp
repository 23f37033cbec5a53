#pragma once

#include "core/labels/runs.hpp"

namespace tessera {

/// The two voxel centres of some runs that lie furthest apart in the world. There must be a run.
std::array<Vec3, 2> furthest_pair(const Runs& runs, Extent grid, const Affine& to_world);

}  // namespace tessera
