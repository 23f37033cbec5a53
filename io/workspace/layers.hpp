// The layers of saved work, as images to open.
#pragma once

#include "io/open.hpp"

namespace tessera::io {

/// One for each layer, or for each that has the name in `options.layer`. Throws Error if none has.
std::vector<Found> find_layers(const Path& path, const OpenOptions& options, Context& context);

/// "1 scan, 2 My labels".
std::string numbered_names(const std::vector<Found>& found);

}  // namespace tessera::io
