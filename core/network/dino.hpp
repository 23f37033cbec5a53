// The small vision transformer of DINOv2 (Oquab et al. 2024).
#pragma once

#include "core/network/runtime.hpp"

namespace tessera::network::dino {

/// It sees this many patches each way, each of that many pixels.
constexpr int patches = 32, patch_side = 14;
constexpr int width = 384;

/// From `image` [1, 3, 448, 448] to `features` [patches, patches, width].
Design encoder();

}  // namespace tessera::network::dino
