// Real images, brought to the sizes that the cases need.
#pragma once

#include <optional>

#include "core/task/parameter.hpp"

namespace tessera::bench {

/// `image` continued by mirroring, or cropped, from `corner` to the given size.
Image mirrored_to(const Image& image, Extent size, Voxel corner = {}, std::optional<Extent> part = {});

/// Only its samples and its place, repeated from the top left corner.
Image repeated_to(const Image& scene, Extent size);

/// The same field of view, interpolated linearly onto a grid of another size.
Image resampled(const Image& image, Extent size);

/// A volume with ten times the voxels, in the same proportions.
Extent tenfold(Extent size);

/// A real abdomen, resampled linearly to the size in Pan et al. (2008), with noise of 15 HU.
Image large_ct(const Image& small);

/// Labels of that abdomen on its large grid, in the window's sample type.
Image on_large_ct(Image small, const Image& large);

/// Seeds in the white matter of `head256`.
Arguments white_matter_seeds();

}  // namespace tessera::bench
