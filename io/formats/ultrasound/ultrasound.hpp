#pragma once

#include "io/formats/common/image_entry.hpp"

namespace tessera::io {

/// Each group of an HDF5 file that holds channel data in UFF or PICMUS layout, as an image to open. Its picture is
/// formed at its own speed.
std::vector<ImageEntry> find_recordings(const Path& path);

/// The same for a file of MATLAB or NumPy. Reading it throws Undescribed if it and the options do not say enough.
ImageEntry bare_recording_entry(const Path& path, const OpenOptions& options);

}  // namespace tessera::io
