#pragma once

#include "core/document/layer.hpp"
#include "core/view/picture.hpp"
#include "core/view/slice_plane.hpp"

namespace tessera {

/// Lays an image layer over a picture.
void draw_image(const Layer& layer, const Viewport& viewport, Picture& picture);

}  // namespace tessera
