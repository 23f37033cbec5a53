// Opening what is at a path, whatever its format.
#pragma once

#include "core/image/transform.hpp"
#include "io/formats/common/image_entry.hpp"

namespace tessera::io {

/// The images in a file, a folder or a zip. One file of a DICOM series stands for the series.
/// Throws an Error that names the path if there are none.
std::vector<ImageEntry> find_images(const Path& path, Context& context, const OpenOptions& options = {});

/// The one image at `path`. Where there are several, `options` must choose.
ImageEntry find_one(const Path& path, Context& context, const OpenOptions& options = {});
Image open_image(const Path& path, Context& context, const OpenOptions& options = {});

/// The same under its name, but channel data comes as a Recording, and a layer of saved work as what it is.
NamedData open_data(const Path& path, Context& context, const OpenOptions& options = {});

/// The frame that `options` choose, or all.
Image chosen_frames(const Image& image, const Path& path, const OpenOptions& options);

/// The second half of `open_image`. Of a dated series it reads no other frame than the chosen one.
Image read_chosen(const ImageEntry& found, const Path& path, const OpenOptions& options, Context& context);

/// `image` with data only where a condition on its own bands holds, frame by frame.
Image where_clear(const Image& image, const std::string& condition);

/// The second half of `open_data`, after `find_one`.
NamedData read_found(const ImageEntry& found, const Path& path, const OpenOptions& options, Context& context);

bool holds_only_polygons(const Path& path);

/// The same as `open_image`, but if `like` is a window of a scene, a raster is read only as far as that reaches.
NamedData open_around(const Path& path, const Image& like, Context& context, const OpenOptions& options = {});

/// Labels or a mask for the image `like`: an image file on its own grid, or features or contours drawn onto that of
/// `like`. For a window of a scene only what it needs is read, and there may be nothing on it. A mask without
/// georeferencing that has the size of a raster takes its grid. A label of -1 is no data.
NamedData open_labels(const Path& path, const Image& like, Context& context, const OpenOptions& options = {});

/// One of ITK's files, a displacement field in any image format, or a folder of `register`'s results. All follow ITK:
/// in LPS mm, they take a fixed point to its place in the moving image.
Transform read_transform(const Path& path, Context& context);

}  // namespace tessera::io
