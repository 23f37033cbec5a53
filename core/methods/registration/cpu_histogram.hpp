#pragma once

#include "core/methods/registration/steps.hpp"

namespace tessera::registration {

/// Warps some rows and adds them to `counts`, with the very results of `Warp` and `count_pair` at each voxel.
void warp_and_count(const Warp& warp, Extent size, std::int64_t begin, std::int64_t end, int bins, Counts& counts);

}  // namespace tessera::registration
