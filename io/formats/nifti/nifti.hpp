#pragma once

#include "core/labels/runs.hpp"
#include "core/task/context.hpp"
#include "io/file/destination.hpp"

namespace tessera::io {

/// Whether the name ends in .nii, .hdr or .img, with or without .gz.
bool is_nifti_name(const Path& path);

/// From the header alone. Nothing if that cannot be read or is wild.
std::optional<Extent> size_of_nifti(const Path& path);

/// Reads NIfTI-1 or -2, single or as a pair, in either byte order. Scaling is applied; storage order is kept.
Image read_nifti(const Path& path, Context& context);

/// What to tell the user who writes an image to `path`, if that is NIfTI and the image's axes are not at right angles.
std::optional<std::string> shear_warning(const Image& image, const Path& path);

/// Writes a file again with some of its voxels changed, and all other bytes of its header, extensions and voxels as
/// they are. Returns false and writes nothing if it is a pair, is scaled, has several volumes, or cannot hold a label.
bool edit_label_nifti(const Path& file, const Runs& changes, const Destination& to);

/// Writes a single file, compressed if its name ends in .gz: NIfTI-1, or NIfTI-2 if an axis is too long for that.
void write_nifti(const Image& given, const Destination& to, const std::stop_token& stop = {});

}  // namespace tessera::io
