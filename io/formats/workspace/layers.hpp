// The layers of saved work, as images to open.
#pragma once

#include "io/formats/common/image_entry.hpp"

namespace tessera::io {

inline bool is_saved_work(const Path& path) { return has_extension(path, ".tessera"); }

/// One for each layer. Throws Error if there is none.
std::vector<ImageEntry> find_layers(const Path& path, const OpenOptions& options, Context& context);

/// "1 scan, 2 My labels".
std::string numbered_names(const std::vector<ImageEntry>& found);

}  // namespace tessera::io
