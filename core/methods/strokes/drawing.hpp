#pragma once

#include <optional>

#include "core/labels/labels.hpp"
#include "core/labels/runs.hpp"

namespace tessera::strokes {

/// What the user has drawn, on the grid of an image.
struct Drawing {
  RunsByLabel shapes;    ///< Of two labels or more.
  Label background = 0;  ///< The one among them that marks what is no object, or 0 if none does.
};

/// Brings strokes onto an image. Unless `background` is given, it is the label that is called "Background", or else the
/// one that lies around all the others. Throws an Error that says what to draw, if that is not enough to go by.
Drawing drawing_on(const Image& image, const Labels& strokes, std::optional<Label> background = {});

}  // namespace tessera::strokes
