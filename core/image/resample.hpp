#pragma once

#include "core/image/image.hpp"

namespace tessera {

/// The first frame and channel of `source` on the grid of `target`, matched in world coordinates by nearest neighbour,
/// and 0 where `source` does not reach. Shares the samples if it is on that grid already.
Image on_grid_of(const Image& target, const Image& source);

enum class Interpolation : std::uint8_t {
  nearest,  ///< Keeps the sample type.
  linear,   ///< Gives floats.
};

/// The first frame of `source` on the grid of a displacement field, read at each voxel's position plus its vector.
Image displaced(const Image& source, const Image& displacement, Interpolation interpolation);

/// The vector of a displacement field at a position between its voxels.
Vec3 vector_at(const Image& displacement, Vec3 index);

}  // namespace tessera
