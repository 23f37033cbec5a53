#pragma once

#include <functional>
#include <string_view>

#include "io/path.hpp"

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

 private:
  Path path_;
};

/// Moves a finished file to `path`. If that replaces one, the new file is on the disk first and has the old one's
/// mode, and GDAL's side files of the old one go. A symbolic link stays one: what it points to is replaced.
void put_in_place(const Path& finished, const Path& path);

/// Removes a file and GDAL's side files of it, if they are there.
void remove_with_side_files(const Path& path);

/// Waits until a file is on the disk.
void sync_file(const Path& path);

/// Has `write` fill a temporary file beside `path`, and puts that in place when it is whole.
/// After a failure there is no partial file, and an earlier file at `path` is as it was.
void write_atomically(const Path& path, const std::function<void(const Path& temporary)>& write);

/// The same for a format that goes by its file's name, or is several files: `write` gets that name in a temporary
/// folder, and all that it leaves there is moved beside `path`.
void write_files_atomically(const Path& path, const std::function<void(const Path& temporary)>& write);

/// The same for the files of a folder, which must be new or empty.
void write_folder_atomically(const Path& folder, const std::function<void(const Path& temporary)>& write);

/// The same for bytes that are at hand.
void write_file(const Path& path, std::initializer_list<std::string_view> pieces);

/// Removes the temporary files in a folder whose processes are gone.
void remove_partial_files(const Path& folder);

}  // namespace tessera::io
