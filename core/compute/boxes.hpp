// Copies between grids of any sample type.
#pragma once

#include <cstring>

#include "core/compute/volume.hpp"

namespace tessera::compute {

/// The bytes of all frames of an image, one after another along z.
template <class Byte>
struct ByteGrid {
  Byte* data;
  Extent size;  ///< Of one frame.
  int voxel_bytes;

  TESSERA_HD Byte* at(Voxel voxel, int frame) const {
    return data + (frame * size.count() + size.offset(voxel)) * voxel_bytes;
  }
};

/// Copies a box of each frame to `corner` of another grid.
template <class Loops>
void copy_box(Loops& loops, ByteGrid<const std::byte> from, Box box, int frames, ByteGrid<std::byte> to, Voxel corner) {
  const Box target{corner, box.size};
  const int depth = box.size.z;
  const Extent all{box.size.x, box.size.y, depth * frames};
  // A GPU wants neighbouring threads on neighbouring voxels, and the host long copies.
  const int voxels = Loops::on_host ? all.x : 1;
  const auto copy = [=] TESSERA_BODY(Voxel at) {
    const Voxel own{at.x, at.y, at.z % depth};
    std::memcpy(to.at(target.outer(own), at.z / depth), from.at(box.outer(own), at.z / depth),
                static_cast<std::size_t>(voxels) * from.voxel_bytes);
  };
  Loops::on_host ? loops.each_row(all, copy) : loops.each(all, copy);
}

/// Copies one of the interleaved channels of samples of `Word`'s size.
template <class Word, class Loops>
void copy_channel(Loops& loops, const void* from, Extent size, int channels, int channel, void* to) {
  const auto* all = static_cast<const Word*>(from);
  const VolumeView<Word> one{static_cast<Word*>(to), size};
  loops.each(size, [=] TESSERA_BODY(Voxel at) { one[at] = all[size.offset(at) * channels + channel]; });
}

}  // namespace tessera::compute
