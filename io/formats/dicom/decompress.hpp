#pragma once

#include "io/formats/dicom/dataset.hpp"

namespace tessera::io {

/// Replaces pixels that are compressed without loss by the same pixels in explicit little endian. Returns false, with
/// nothing changed, for any others.
bool decompress_lossless(Dataset& file);

}  // namespace tessera::io
