#pragma once

#include "core/image/image.hpp"

// Parts of an image. They take its first frame, and keep its place in the world.
namespace tessera {

struct Box {
  Voxel corner;
  Extent size;
};

/// The voxels, in all slices, whose centres lie in a rectangle of pixels. Throws Error if there are none.
Box box_of(const Rectangle& area, Extent size);

/// The whole pixels of `image` that lie in the box around some world positions, if there are any.
std::optional<Rectangle> area_around(std::span<const Vec3> points, const Image& image);

/// The world positions of the corners of a rectangle of pixels in one slice, in order around it.
std::array<Vec3, 4> corners_of(const Rectangle& area, const Image& image, int slice = 0);

Image cropped(const Image& image, Box box);

/// `part` at `corner` on the grid of `whole`. The rest is NaN for floating-point samples, and otherwise 0.
Image padded(const Image& part, Voxel corner, const Image& whole);

Image channel_of(const Image& image, int channel);

/// `image` with no data wherever all its channels hold `value`, or else as it was.
Image with_no_data(Image image, double value);

}  // namespace tessera
