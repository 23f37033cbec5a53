#pragma once

// What a registration measures.

#include <optional>

#include "core/task/data.hpp"

namespace tessera::fluid {

/// For each of the labels on the fixed grid: its size there, its size in the moving image, and the change from the
/// first to the second. The Jacobian gives that far more finely than counting voxels in both images would.
Table volume_change(const Labels& labels, const Image& jacobian);

/// For a map whose size on the ground is known: the mean of a displacement on it, in metres east and north.
std::optional<Vec3> ground_offset(const Image& displacement);

}  // namespace tessera::fluid
