#pragma once

#include <zlib-ng.h>

#include <memory>
#include <span>
#include <utility>

#include "io/path.hpp"

namespace tessera::io {

/// A file that zlib reads, compressed or not, or writes.
class GzipFile {
 public:
  GzipFile(const Path& path, const char* mode) : file_(zng_gzopen(path.c_str(), mode), zng_gzclose) {
    if (!file_) throw last_system_error();
    zng_gzbuffer(file_.get(), 1 << 18);
  }

  bool compressed() { return zng_gzdirect(file_.get()) == 0; }

  /// Returns how many bytes there were.
  std::size_t read(std::span<std::byte> to) {
    const std::size_t count = zng_gzfread(to.data(), 1, to.size(), file_.get());
    int status = Z_OK;
    zng_gzerror(file_.get(), &status);
    if (status == Z_ERRNO) throw last_system_error();
    if (status == Z_BUF_ERROR) throw Error("the file is cut short: its compressed data ends early");
    if (status != Z_OK) throw Error("the file is damaged: its compressed data is corrupt");
    return count;
  }

  void seek(std::int64_t offset) {
    if (zng_gzseek(file_.get(), offset, SEEK_SET) < 0) throw Error("the header's offset to the voxels is not valid");
  }

  void write(std::span<const std::byte> from) {
    if (zng_gzfwrite(from.data(), 1, from.size(), file_.get()) != from.size()) throw last_system_error();
  }

  /// Writing is complete only if this succeeds.
  void close() {
    if (zng_gzclose(file_.release()) != Z_OK) throw last_system_error();
  }

 private:
  std::unique_ptr<gzFile_s, decltype(&zng_gzclose)> file_;
};

}  // namespace tessera::io
