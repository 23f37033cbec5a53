#pragma once

#include "io/formats/common/image_entry.hpp"

namespace tessera::io {

/// An RTSTRUCT file, whose structures become labels with their ROI numbers. `read_on` draws them on a given image.
/// `read` draws them on their series if that is in the file's folder, and otherwise on a grid of their own.
ImageEntry find_structure_set(const Path& path);

}  // namespace tessera::io
