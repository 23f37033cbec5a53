// Names and colours for labels in formats that have no room for them.
#pragma once

#include "core/labels/labels.hpp"
#include "io/path.hpp"

namespace tessera::io {

/// Writes NAME.ctbl, a colour table of 3D Slicer, and NAME.label, ITK-SNAP's label descriptions, beside a label image.
void write_label_names(const Labels& labels, const Path& image);

/// Those two paths.
std::vector<Path> label_name_files(const Path& image);

/// The names of `labels` in a CSV table, or in a list as ITK-SNAP, Slicer or FreeSurfer writes it. Throws Error if the
/// file has none.
std::vector<SegmentName> read_label_names(const Path& table, const Image& labels);

/// The names in such a file that is called like the image at `path`, if there is one.
std::vector<SegmentName> label_names_beside(const Path& path, const Image& image);

}  // namespace tessera::io
