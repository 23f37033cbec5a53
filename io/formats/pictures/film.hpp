#pragma once

#include <functional>

#include "core/view/picture.hpp"
#include "io/file/destination.hpp"

namespace tessera::io {

/// Writes a GIF that plays in a loop. `draw(index)` gives each of `count` frames, all of one size. A film that is
/// faster than GIF's 50 frames a second plays at that rate.
void write_film(int count, double frame_ms, const std::function<Picture(int)>& draw, const Destination& to);

}  // namespace tessera::io
