#pragma once

#include <cstddef>
#include <span>

#include "io/file/path.hpp"

namespace tessera::io {

/// Unpacks a gzip file of one member, whatever program made it, on all threads (Kerbiriou and Chikhi 2019). That is
/// twice the work of reading it from start to end. All but its first `skipped` bytes go into `to`, and must fill that.
///
/// Returns whether it succeeded, which the file's checksum confirms. Otherwise `to` holds anything, and the file may
/// well be sound.
bool unpack_speculatively(const Path& path, std::size_t skipped, std::span<std::byte> to);

}  // namespace tessera::io
