#pragma once

#include <stop_token>

#include "core/image/image.hpp"
#include "io/path.hpp"

namespace tessera::io {

/// The surfaces of all labels as binary STL, in LPS mm.
void write_stl(const Image& labels, const Path& path, const std::stop_token& stop = {});

}  // namespace tessera::io
