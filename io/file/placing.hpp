// Putting one finished file in place of another. Only a Transaction decides whether that may be done.
#pragma once

#include "io/file/path.hpp"

namespace tessera::io {

/// The folder that a path is in, which is "." for a bare name.
Path folder_of(const Path& path);

/// What a path leads to through symbolic links. That need not exist.
Path followed(Path path);

/// Throws Error unless what is at `path` is an ordinary file that may be written, or nothing.
void require_writable(const Path& path);

/// Waits until a file is on the disk. Throws Error if it cannot be put there.
void sync_file(const Path& path);

/// If there is a file at `path`: gives `finished` its mode, and syncs that, or a power cut could lose both.
void prepare_to_replace(const Path& finished, const Path& path);

/// Moves a file to `path` in one step, without the caches of the one that was there. A symbolic link stays one: what it
/// points to is replaced.
void put_in_place(const Path& finished, const Path& path);

/// Removes a file and its caches, if they are there.
void remove_with_caches(const Path& path);

}  // namespace tessera::io
