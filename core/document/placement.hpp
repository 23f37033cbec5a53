// Where a layer of another study lies against the opened image.
#pragma once

#include "core/document/layer.hpp"

namespace tessera {

/// From the opened image's world to the layer's own, with the crosshair at `crosshair`. For a linked layer it is the
/// rigid motion that agrees with the registration there, so nothing in that study changes size. For any other it is
/// the identity.
Affine placement_of(const Layer& layer, Vec3 crosshair);

/// Where the crosshair must be to lie at this position of the layer's own world.
Vec3 crosshair_for(const Layer& layer, Vec3 own);

}  // namespace tessera
