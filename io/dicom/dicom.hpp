#pragma once

#include "io/open.hpp"

namespace tessera::io {

/// Whether the file has DICOM's "DICM" after its preamble.
bool has_dicom_marker(const Path& path);

/// The series under a folder, or the one that a file belongs to.
std::vector<Found> find_dicom(const Path& path, Context& context);

}  // namespace tessera::io
