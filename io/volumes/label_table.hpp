#pragma once

#include "core/image/image.hpp"
#include "io/path.hpp"

namespace tessera::io {

/// The names in a CSV table as atlases bring it, or none if it is no such table. They stand in the first column with
/// `name` in its title; a `hemisphere` or `side` goes before them, and a `colour` is #RRGGBB. Of several columns of
/// numbers, the one that names most of the labels in the image counts.
std::vector<SegmentName> names_in_table(const Path& path, const Image& labels);

}  // namespace tessera::io
