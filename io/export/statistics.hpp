#pragma once

#include "core/document/layer.hpp"
#include "core/task/task.hpp"
#include "io/path.hpp"

namespace tessera::io {

/// Writes one CSV row for each label that has voxels, with units in the headers.
/// For a raster they are the measures of core/labels/attributes.hpp, as in its polygons.

void write_statistics(const Layer& labels, const Image& intensities, const Path& path);

/// A row for each quantity of each measurement.
void write_measurements(const Layer& source, const Path& path);

void write_curve(const Curve& curve, const Path& path);

}  // namespace tessera::io
