#pragma once

#include "io/formats/common/image_entry.hpp"

namespace tessera::io {

/// Each group of an HDF5 file that holds channel data in UFF or PICMUS layout, as an image to open. Its picture is
/// formed at the nominal speed.
std::vector<ImageEntry> find_recordings(const Path& path);

}  // namespace tessera::io
