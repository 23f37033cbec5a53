#pragma once

#include <functional>
#include "core/image/transform.hpp"
#include "io/file/destination.hpp"

namespace tessera::io {

/// .tfm and .txt for ITK's text, and .mat for the MATLAB file that ANTs writes.
bool is_linear_transform_name(const Path& path);

/// Whether it is such a file or one of ITK in HDF5, and so no image.
bool is_itk_transform(const Path& path);

/// Reads such a file. A composite comes as one transform, and a list of separate ones as one for each frame.
Transform read_itk_transform(const Path& path);
/// Writes the linear part.
void write_linear_transform(const Transform& transform, const Destination& to);

/// Copies a table as CSV, with `move` applied to its columns x, y and z. With `least_axes` of 2 it need not have the
/// last. Returns the number of points.
std::size_t move_points(const Path& from, const Destination& to, const std::function<Vec3(Vec3)>& move, int least_axes);

}  // namespace tessera::io
