#pragma once

#include "core/labels/labels.hpp"
#include "io/file/destination.hpp"

namespace tessera::io {

/// Edits a GeoTIFF of one band that reads as `stored` so that it reads as `labels`. Its sample type, no-data value,
/// colour table and tags stay. Returns false and writes nothing if it cannot hold them so.
bool edit_label_tiff(const Path& file, const Labels& stored, const Labels& labels);

/// Writes new labels with the sample type, no-data value and colour table of another GeoTIFF of labels. Returns false
/// and writes nothing if those cannot hold them.
bool write_label_tiff_like(const Path& example, const Labels& labels, const Path& file);

}  // namespace tessera::io
