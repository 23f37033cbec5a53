#pragma once

#include <functional>

#include "io/file/path.hpp"

namespace HighFive {  // NOLINT(readability-identifier-naming)
class File;
}

namespace tessera::io {

bool is_hdf5(const Path& path);

/// Opens a file for `read`, which is then the only thread in the library. Failures name the file.
void read_hdf5(const Path& path, const std::function<void(const HighFive::File&)>& read);

}  // namespace tessera::io
