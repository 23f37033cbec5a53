#pragma once

#include "core/image/image.hpp"
#include "core/image/no_data.hpp"

// Parts of an image. They keep all its frames, and its place in the world.
namespace tessera {

/// The smallest box that holds both. One without voxels counts for nothing.
Box joined(Box a, Box b);

/// With this many more voxels at both ends of each axis, as far as the grid goes.
Box widened(Box box, Voxel margin, Extent grid);

/// The voxels whose centres lie in a rectangle of pixels. Throws Error if there are none.
Box box_of(const Rectangle& area, Extent size);

/// The whole pixels of `image` that lie in the box around some world positions, if there are any.
std::optional<Rectangle> area_around(std::span<const Vec3> points, const Image& image);

/// The world positions of the corners of a rectangle of pixels in one slice, in order around it.
std::array<Vec3, 4> corners_of(const Rectangle& area, const Image& image, int slice = 0);

/// The same for a box, where a slice across any axis cuts it.
std::array<Vec3, 4> corners_across(Box box, int axis, int slice, const Image& image);

/// The rectangle for which `box_of` gives this box. It names its slices only if they are not all.
Rectangle rectangle_of(Box box, Extent size);

Image cropped(const Image& image, Box box);

/// `part` at `corner` on the grid of `whole`. The rest is NaN for floating-point samples, and otherwise 0.
Image padded(const Image& part, Voxel corner, const Image& whole);

Image channel_of(const Image& image, int channel);

}  // namespace tessera
