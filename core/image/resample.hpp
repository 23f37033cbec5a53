#pragma once

#include <functional>
#include "core/image/image.hpp"

namespace tessera {

/// Throws Error if both are maps, in different coordinate systems. `io::in_system_of` brings one into the other's.
void require_one_system(const Geometry& a, const Geometry& b);

/// The first frame and channel of `source` on the grid of `target`, matched in world coordinates by nearest neighbour.
/// It is 0 where `source` has no data or does not reach. Shares the samples if nothing has to change.
Image on_grid_of(const Image& target, const Image& source);

enum class Interpolation : std::uint8_t {
  nearest,  ///< For labels: keeps the sample type, and gives 0 where there is nothing.
  linear,   ///< Gives floats, and no data where there is nothing.
  cubic,    ///< The same with the sharper kernel of Keys (1981), except beside gaps.
};

/// All frames of `source` on the grid of `target`. Each voxel is read at `place(voxel)`, a position in the world.
Image resampled(const Image& source, const Image& target, const std::function<Vec3(Voxel)>& place,
                Interpolation interpolation);

/// `source` as it is if it lies on the grid of `target`, and otherwise interpolated linearly onto that. PET is read at
/// the nearest voxel instead, because its maximum is what gets reported, and interpolation would lower it.
Image values_on(const Image& target, const Image& source);

/// The first frame of `source` on the grid of a displacement field, read at each voxel's position plus its vector.
Image displaced(const Image& source, const Image& displacement, Interpolation interpolation);

/// The vector of a displacement field at a position between its voxels.
Vec3 vector_at(const Image& displacement, Vec3 index);

/// The voxel of `image` at a world position, if there is one.
std::optional<Voxel> voxel_at(const Image& image, Vec3 world);

/// Gives `resampled` what still holds of the metadata of the image that its values came from.
void inherit_values(Image& resampled, const Image& source);

}  // namespace tessera
