#pragma once

#include "core/labels/runs.hpp"

namespace tessera::tidy {

/// What the runs of one label enclose: the voxels that cannot be reached over faces from the border of the grid, or
/// `by_slice` from that of their slice along z. An axis of one voxel has no border.
Runs holes_in(const Runs& runs, Extent grid, bool by_slice);

}  // namespace tessera::tidy
