#pragma once

#include <cstdint>
#include <span>

#include "core/compute/extent.hpp"

namespace tessera::io {

/// Decodes a JPEG 2000 stream, classic or high-throughput, bare or in a JP2 box, into interleaved samples of `width`
/// bytes. Returns whether the stream had a colour transform of its own, which leaves RGB.
bool decode_jpeg2000(std::span<const std::uint8_t> stream, Extent size, int samples, int width,
                     std::span<std::uint8_t> bytes);

}  // namespace tessera::io
