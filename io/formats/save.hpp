#pragma once

#include "io/formats/format_table.hpp"

namespace tessera::io {

/// Writes data in the format that the name's extension says.
void save(const NamedData& named, const Setting& setting, const Destination& to, const std::stop_token& stop = {});

/// Its name, and all the files that it was read from.
std::vector<Path> files_behind(const NamedData& input);

}  // namespace tessera::io
