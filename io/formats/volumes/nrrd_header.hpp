#pragma once

#include <map>
#include <string>

#include "io/file/path.hpp"

namespace tessera::io {

using KeyValues = std::map<std::string, std::string>;

/// A NRRD header with its key/value pairs taken out. The library looks through all earlier pairs for each one that it
/// reads, which takes minutes for a segmentation of many labels.
struct NrrdHeader {
  std::string fields;  ///< The first line and those of the fields.
  KeyValues pairs;
  bool detached = false;             ///< It names files of data.
  std::size_t lines = 0, bytes = 0;  ///< Before any samples in its own file.
};

/// Throws Error if the file does not start as NRRD does.
NrrdHeader read_nrrd_header(const Path& path);

/// The line of a pair. Its value may hold anything.
std::string pair_line(const std::string& key, const std::string& value);

}  // namespace tessera::io
