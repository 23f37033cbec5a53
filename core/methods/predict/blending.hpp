// Sliding-window inference with Gaussian weights, as in nnU-Net (Isensee et al. 2021).
#pragma once

#include "core/methods/predict/layout.hpp"

namespace tessera::predict {

/// What the network makes of the window that starts at these cells: classes x its cells.
using Scorer = std::function<network::Tensor(network::Cells first)>;

/// Gets a voxel and its score for each class. It is called on any thread.
using Judge = std::function<void(Voxel, std::span<const float>)>;

/// Scores the windows that the voxels of a box need, and hands each of those its blend of them, interpolated linearly.
/// The scores do not depend on the box. Only one row or slab of windows is held at a time.
void blend_windows(const Layout& layout, Box wanted, const Scorer& score, const Judge& judge, Context& context);

}  // namespace tessera::predict
