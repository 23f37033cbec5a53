#pragma once

#include "core/image/image.hpp"
#include "io/file/path.hpp"

namespace tessera::io {

/// Two columns of a table of names would both do for the labels' numbers.
struct AmbiguousTable : Error {
  using Error::Error;
};

/// The names in a table as atlases bring it, or none if it is no such table. docs/formats.md says which columns count.
std::vector<SegmentName> names_in_table(const Path& path, const Image& labels);

}  // namespace tessera::io
