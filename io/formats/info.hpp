// What `info` says of a file.
#pragma once

#include "io/formats/open.hpp"

namespace tessera::io {

struct Description {
  std::string json;                   ///< {"images": [...], "skipped": [...]}, and for a vector file "layers".
  std::string plain;                  ///< The same for people.
  std::vector<std::string> failures;  ///< Of images that cannot be read, while others can.
};

/// Reads one image after another, and holds on to none.
Description describe_file(const Path& path, const OpenOptions& options, Context& context);

}  // namespace tessera::io
