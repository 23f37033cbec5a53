// The files that belong to another by their names.
#pragma once

#include <vector>

#include "io/file/path.hpp"

namespace tessera::io {

/// The other files that a Shapefile or a MetaImage header is made of. None for a format of one file.
std::vector<Path> parts_of(const Path& path);

Path without_gz(const Path& path);

/// NAME with another ending, for an image such as NAME.nii.gz.
inline Path side_file(const Path& image, const char* ending) { return without_gz(image).replace_extension(ending); }

/// NAME.label, ITK-SNAP's label descriptions, and NAME.ctbl, a colour table of 3D Slicer. Only some formats are
/// read with such tables.
std::vector<Path> name_tables_of(const Path& image);

/// The same after its whole name, as in NAME.mha.label. These go first, and no other image shares them.
std::vector<Path> private_name_tables_of(const Path& image);

/// The overviews, statistics, indices and logs that GDAL and SQLite keep about a file. They would be taken for those of
/// the next file of that name, so they go with it.
std::vector<Path> caches_of(const Path& path);

}  // namespace tessera::io
