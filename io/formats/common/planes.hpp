// Steps between the samples of files and those of images that several formats need.
#pragma once

#include "core/image/image.hpp"

namespace tessera::io {

/// Transposes samples that form `rows` rows. Some formats keep each channel whole, and an Image interleaves them.
void transpose(std::span<const std::byte> from, std::span<std::byte> to, std::int64_t rows, int sample_bytes);

/// stored * slope + intercept, with one pair for all channels or one for each, as floats unless it holds doubles.
/// The metadata and the mask stay.
Image rescaled(const Image& stored, const std::vector<Scaling>& scalings);

}  // namespace tessera::io
