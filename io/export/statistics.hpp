#pragma once

#include "core/image/measure.hpp"
#include "core/task/data.hpp"
#include "io/path.hpp"

namespace tessera::io {

/// Writes one CSV row for each label that has voxels, with units in the headers. Unless it is to be `brief`, or there
/// are over 5,000 labels, the rows end in each label's details.
/// For a raster they are the measures of core/labels/attributes.hpp, as in its polygons.
void write_statistics(const Labels& labels, const Image& measured, const Path& path, bool brief = false);

/// A row for each quantity of each measurement.
void write_measurements(const std::vector<Measurement>& measurements, const Image& image, const Path& path);

void write_table(const Table& table, const Path& path);

}  // namespace tessera::io
