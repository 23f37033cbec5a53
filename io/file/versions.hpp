// Earlier versions of the files that users correct.
#pragma once

#include <vector>

#include "io/file/path.hpp"

namespace tessera::io {

/// The folder beside such a file. No search for images goes into it.
inline constexpr const char* versions_name = "tessera-versions";

/// Copies a file and those of its companions that exist into `versions_name`/N, with the first N that has none of its
/// name, so that 1 holds the original. Returns the copy, once it is on the disk.
Path keep_version(const Path& file, const std::vector<Path>& companions);

}  // namespace tessera::io
