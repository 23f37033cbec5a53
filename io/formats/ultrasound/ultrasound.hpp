#pragma once

#include "core/image/recording.hpp"
#include "io/formats/common/image_entry.hpp"

namespace tessera::io {

/// The groups of an HDF5 file that each hold a recording.
std::vector<std::string> channel_data_in(const Path& path);

/// Channel data in UFF or PICMUS layout, from one of those groups or else from the first.
Recording read_channel_data(const Path& path, const std::string& group = {});

/// Each of those as an image to open, whose picture is formed at the nominal speed.
std::vector<ImageEntry> find_recordings(const Path& path);

}  // namespace tessera::io
