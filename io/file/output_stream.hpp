#pragma once

#include <fstream>

#include "io/file/path.hpp"

namespace tessera::io {

/// A staged file that is being filled. It is not whole until `finish` has returned.
class OutputStream : public std::ofstream {
 public:
  explicit OutputStream(const Path& staged) : std::ofstream(staged, std::ios::binary) { require_good(); }

  /// Throws Error if a write has failed.
  void require_good() const {
    if (fail()) throw last_system_error();
  }

  /// The same after the last flush.
  void finish() {
    require_good();
    close();
    require_good();
  }
};

}  // namespace tessera::io
