#pragma once

#include "core/image/image.hpp"

namespace tessera {

/// As DICOM abbreviates it: the file's own, or else "CT" if there is air at about -1000, and otherwise "MR". A map has
/// none. It is a guess, to choose what is offered first, and nothing is measured by it.
std::string likely_modality(const Image& image);

}  // namespace tessera
