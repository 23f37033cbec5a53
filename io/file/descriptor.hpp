#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <utility>

#include "io/file/path.hpp"

namespace tessera::io {

/// An open file or folder of the system. It is false if that could not be opened, and `errno` then says why.
class Descriptor {
 public:
  Descriptor(const Path& path, int flags) : number_(::open(path.c_str(), flags | O_CLOEXEC, 0666)) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  ~Descriptor() { close(); }

  explicit operator bool() const { return number_ >= 0; }
  int number() const { return number_; }
  /// Returns false if the system reports a failure, as a network disk may for what was written before.
  bool close() { return number_ < 0 || ::close(std::exchange(number_, -1)) == 0; }

 private:
  int number_;
};

}  // namespace tessera::io
