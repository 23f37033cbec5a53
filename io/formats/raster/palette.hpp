#pragma once

#include "core/labels/labels.hpp"
#include "io/file/path.hpp"

namespace tessera::io {

/// The labels that were read from a file, in the colours of its palette if it is a GeoTIFF or a PNG that has one.
/// Labels with a style keep it, and so do those that would hardly be seen: transparent, nearly black, or from a ramp of
/// greys.
Labels in_palette_of(const Path& file, Labels labels);

}  // namespace tessera::io
