#pragma once

#include <functional>
#include <initializer_list>

#include "io/path.hpp"

namespace tessera::io {

/// Has `write` fill a temporary file beside `path`, and renames it when it is whole.
/// After a failure there is no partial file, and an earlier file at `path` is as it was.
void write_atomically(const Path& path, const std::function<void(const Path& temporary)>& write);

/// The same for a format that goes by its file's name, or is several files: `write` gets that name in a temporary
/// folder, and all that it leaves there is moved beside `path`.
void write_files_atomically(const Path& path, const std::function<void(const Path& temporary)>& write);

/// The same for bytes that are at hand.
void write_file(const Path& path, std::initializer_list<std::string_view> pieces);

/// Removes the temporary files that a killed process left in a folder which nobody else writes to.
void remove_partial_files(const Path& folder);

}  // namespace tessera::io
