#pragma once

#include "core/task/context.hpp"
#include "io/file/path.hpp"

namespace tessera::io {

/// Fetches what `file` still lacks of `bytes` in all, and reports progress as `stage`. What has arrived stays, whatever
/// happens. Returns false if the server has no such file. Throws Error if it cannot be reached or sends too much.
bool download(const std::string& url, const Path& file, std::int64_t bytes, const std::string& stage, Context& context);

/// The folder of the libraries that came with Tessera.
Path library_folder();

}  // namespace tessera::io
