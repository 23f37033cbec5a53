#pragma once

#include <functional>

#include "io/file/path.hpp"

namespace HighFive {  // NOLINT(readability-identifier-naming)
class File;
}

namespace tessera::io {

/// Runs `work` as the only thread in the HDF5 library, which keeps quiet meanwhile.
void with_hdf5(const std::function<void()>& work);

bool is_hdf5(const Path& path);

/// Opens a file for `read`, which is then the only thread in the library. Failures name the file.
void read_hdf5(const Path& path, const std::function<void(const HighFive::File&)>& read);

}  // namespace tessera::io
