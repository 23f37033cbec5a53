// The b-values and directions of a diffusion scan as FSL keeps them beside it: NAME.bval and NAME.bvec.
#pragma once

#include "core/image/image.hpp"
#include "io/file/destination.hpp"

namespace tessera::io {

/// Whether an image knows a gradient for each of its frames.
inline bool has_gradients(const Image& image) { return std::ssize(image.metadata().gradients) == image.frames(); }

/// Gives an image the gradients in the files beside `path`, if there are any, or a warning if they do not fit it.
void read_gradients(Image& image, const Path& path);

/// Writes them as companions of `file`; NAME.bvec only if some direction is known. Files of the user's stay if they
/// say the same, and are an Error otherwise.
void write_gradients(const Image& image, const Destination& file);

}  // namespace tessera::io
