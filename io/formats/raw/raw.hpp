#pragma once

// One line of JSON, then the samples as they lie in memory (little-endian), and then any validity mask.

#include "core/image/image.hpp"
#include "io/file/destination.hpp"

namespace tessera::io {

Image read_raw(const Path& path);
void write_raw(const Image& image, const Destination& to);

}  // namespace tessera::io
