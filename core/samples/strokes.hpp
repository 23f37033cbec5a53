#pragma once

#include "core/labels/labels.hpp"

namespace tessera {

/// The strokes that somebody would draw for some labels of `truth`: on each one's largest slice along z, and along y, a
/// line through it and a loose loop around it. The loops are called "Background", and come after the largest label.
Labels strokes_for(const Image& truth, const std::vector<Label>& labels);

}  // namespace tessera
