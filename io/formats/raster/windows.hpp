// Which part of a large raster has to be read.
#pragma once

#include "io/formats/common/image_entry.hpp"

namespace tessera::io {

/// The part of a raster that covers `like`, with a rim for interpolation, if that is a window of a scene in the same
/// coordinate system. If the two do not meet, it is one pixel.
std::optional<ReadRegion> part_around(const Image& like, const ImageEntry& raster);

/// The box of a scene around all that a mask covers, which has been found in that file. A large raster is searched
/// strip by strip. With a mask that cannot be placed so, it is the whole scene. Throws Error if it covers nothing of
/// it.
Box box_of_mask(const Path& mask, const ImageEntry& raster, const Image& scene, Context& context);

/// The whole of a scene at no more than this many pixels a side.
ReadRegion overview_of(Box box, int longest_side);

}  // namespace tessera::io
