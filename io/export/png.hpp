#pragma once

#include "core/view/picture.hpp"
#include "io/path.hpp"

namespace tessera::io {

/// Pixels with nothing to show become black.
void write_png(const Picture& picture, const Path& path);

}  // namespace tessera::io
