#pragma once

#include "core/image/image.hpp"
#include "io/file/destination.hpp"

namespace tessera::io {

/// Writes one band of 8 or 16 bits as a PNG of those very numbers, with the palette of the file `like` if it has one.
void write_label_png(const Image& labels, const Path& like, const Destination& to);

}  // namespace tessera::io
