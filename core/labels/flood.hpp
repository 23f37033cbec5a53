#pragma once

#include <functional>
#include <span>

#include "core/labels/bit_volume.hpp"

namespace tessera {

using RunBody = std::function<void(std::int64_t first_voxel, int length)>;

/// Calls `body` on runs that cover, once each, the voxels in range that are face-connected to a seed. The seeds must
/// lie inside the image. It runs on one thread and reads only the rows that it reaches; Components labels all, in
/// parallel.
void flood_from(std::span<const Voxel> seeds, const Image& image, Interval range, const RunBody& body);

}  // namespace tessera
