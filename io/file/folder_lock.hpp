#pragma once

#include <sys/file.h>

#include "io/file/descriptor.hpp"

namespace tessera::io {

/// Another command is writing into the folder, so nothing there is this one's to touch.
class FolderInUse : public FileError {
 public:
  explicit FolderInUse(const Path& folder)
      : FileError(folder, "another command is writing its results here; give each a folder of its own") {}
};

/// Keeps other commands out of a folder. Some network file systems lock no folders; those go unguarded.
class FolderLock {
 public:
  /// Throws FolderInUse if another has it.
  explicit FolderLock(const Path& folder) : folder_(folder, O_RDONLY) {
    if (folder_ && flock(folder_.number(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) throw FolderInUse(folder);
  }

 private:
  Descriptor folder_;
};

}  // namespace tessera::io
