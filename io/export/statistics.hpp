#pragma once

#include "core/document/layer.hpp"
#include "io/path.hpp"

namespace tessera::io {

/// Writes one CSV row for each label that has voxels, with units in the headers.
/// Names that a spreadsheet would take for formulas get a leading apostrophe.
void write_statistics(const Layer& labels, const Image& intensities, const Path& path);

}  // namespace tessera::io
