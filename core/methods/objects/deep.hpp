// Deep features: what DINOv2 (Oquab et al. 2024) makes of the pixels in and around each object.
#pragma once

#include "core/methods/objects/objects.hpp"
#include "core/network/dino.hpp"

namespace tessera::objects {

/// The titles of their columns start with this, and count from 1.
constexpr const char* deep_prefix = "deep_";

/// They help on pixels of a metre or finer, and not on those of Landsat.
bool suits_deep_features(const Image& image);

/// The features of each patch of a 2D image, seen at its own resolution in overlapping tiles, as the channels of an
/// image. What only tells a place in a tile is filtered out. The context's cache keeps them. Throws Error for a volume.
Image patch_features(const Image& image, network::Runtime& networks, Device device, Context& context);

/// The same objects with a further measure for each feature: its mean over their pixels, interpolated linearly.
Measured with_deep_features(Measured measured, const Image& image, const Image& patch_grid, const Context& context);

/// The table without those measures.
AttributeTable without_deep_features(AttributeTable table);

}  // namespace tessera::objects
