#pragma once

#include "core/document/layer.hpp"
#include "core/view/picture.hpp"
#include "core/view/slice_plane.hpp"

namespace tessera {

/// The same picture in the world of a layer that is linked, and otherwise as it is.
Viewport in_world_of(const Layer& layer, Viewport viewport);

/// Lays an image layer over a picture.
void draw_image(const Layer& layer, const Viewport& viewport, Picture& picture);

}  // namespace tessera
