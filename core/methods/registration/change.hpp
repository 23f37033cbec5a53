#pragma once

// What a registration measures.

#include <optional>

#include "core/task/data.hpp"

namespace tessera::registration {

/// For each label of the moving image: its size there, its size in the fixed image, and the change. The mean Jacobian
/// under the `warped` labels gives their ratio far more finely than counting voxels in both images would.
/// The change is from the fixed image to the moving one, unless both have a date and the fixed one's is later. A label
/// that reaches no voxel of the fixed image has only its own size.
Table volume_change(const Labels& labels, const Image& warped, const Image& jacobian, const Subject& fixed,
                    const Subject& moving);

/// For a map whose size on the ground is known: the mean of a displacement on it, in metres east and north.
std::optional<Vec3> ground_offset(const Image& displacement);

}  // namespace tessera::registration
