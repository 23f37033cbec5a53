#pragma once

#include "io/formats/common/image_entry.hpp"

namespace tessera::io {

/// Tells the format of what is at `path`, and lists its images as that format's reader gives them. Unlike
/// `find_images` it neither chooses among them nor checks them. Throws if there are none.
std::vector<ImageEntry> find_by_format(const Path& path, Context& context, const OpenOptions& options);

}  // namespace tessera::io
