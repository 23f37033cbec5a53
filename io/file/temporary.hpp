// The hidden folders in which files are made before they take their places.
#pragma once

#include "io/file/path.hpp"

namespace tessera::io {

/// A hidden name in a folder. Whatever has it at the end is removed. Making one also clears away those that killed
/// processes left there.
class Temporary {
 public:
  explicit Temporary(const Path& folder);
  ~Temporary();
  Temporary(const Temporary&) = delete;
  Temporary& operator=(const Temporary&) = delete;
  const Path& path() const { return path_; }

  /// Makes a folder of that name which only this user can read, and in it one with the usual mode. Returns that.
  Path make_folder(const std::string& name) const;

  /// Throws Error with the cause if `note_failed_write` was called for a file in it.
  void require_no_failed_write() const;

 private:
  Path path_;
};

/// For libraries that carry on after a write has failed: marks the Temporary that holds `file` as not whole.
void note_failed_write(const Path& file, int error_number);

/// Removes the temporary files in a folder whose processes are gone.
void remove_partial_files(const Path& folder);

}  // namespace tessera::io
