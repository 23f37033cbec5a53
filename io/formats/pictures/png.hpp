#pragma once

#include "core/view/picture.hpp"
#include "io/file/destination.hpp"

namespace tessera::io {

/// Pixels with nothing to show become black.
void write_png(const Picture& picture, const Destination& to);

}  // namespace tessera::io
