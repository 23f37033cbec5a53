#pragma once

#include "core/compute/volume.hpp"
#include "core/image/image.hpp"

namespace tessera::compute {

/// Gives the volume up as an image, which stays on a GPU until the host asks for it. With several channels, the
/// volume's rows are that many times as long as the image's.
template <class T, class Loops>
Image to_image(Loops& loops, Volume<Loops, T> volume, const Geometry& geometry, int channels = 1) {
  const Extent size{volume.size.x / channels, volume.size.y, volume.size.z};
  Image image = Image::deferred(sample_type_of<T>(), size, geometry, channels);
  loops.hand_over(std::move(volume.array), image);
  return image;
}

}  // namespace tessera::compute
