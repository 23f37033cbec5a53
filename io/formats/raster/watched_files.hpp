// Several of GDAL's drivers carry on after a write has failed, and close the cut file without a word. So all that GDAL
// writes goes through a file system of our own, which sees each failure.
#pragma once

#include <string>

#include "io/file/path.hpp"

namespace tessera::io::gdal {

/// Registers that file system. `start` does this.
void install_watched_files();

/// The name under which GDAL is to write a staged file. A failure then keeps its transaction from committing.
std::string watched(const Path& staged);

}  // namespace tessera::io::gdal
