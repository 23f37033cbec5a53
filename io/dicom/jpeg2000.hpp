#pragma once

#include <cstdint>
#include <span>

namespace tessera::io {

/// Decodes a grey JPEG 2000 stream, bare or in a JP2 box, that must hold exactly as many pixels as `values`.
void decode_jpeg2000(std::span<const std::uint8_t> stream, std::span<std::int32_t> values);

}  // namespace tessera::io
