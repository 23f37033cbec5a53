#pragma once

#include <span>

#include "core/labels/runs.hpp"

namespace tessera {

/// The connected components of some runs, whatever their labels, in the order of their first voxels. Voxels that touch
/// at a face, an edge or a corner are joined (26-connectivity, or 8 in one slice).
std::vector<Runs> components_of(std::span<const LabelRun> runs, Extent grid);

}  // namespace tessera
