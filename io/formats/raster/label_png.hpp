#pragma once

#include "core/image/image.hpp"
#include "io/file/destination.hpp"

namespace tessera::io {

/// Writes one band of 8 or 16 bits as a PNG of those very numbers, with any palette of the file `like`, which may be
/// empty. It keeps the georeferencing of a file that it replaces, which must not be one of a transaction.
void write_label_png(const Image& labels, const Path& like, const Destination& to);

}  // namespace tessera::io
