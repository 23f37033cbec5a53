#pragma once

#include "core/document/layer.hpp"
#include "io/file/destination.hpp"

namespace tessera::io {

/// A PNG of layers as they are drawn: a 2D image at its own resolution, or three slices of a volume.
void save_picture(const std::vector<const Layer*>& layers, const Destination& to);

/// The same for an image alone. `labels` are those that it holds, or null.
void save_picture(const Image& image, const Labels* labels, const Destination& to);

}  // namespace tessera::io
