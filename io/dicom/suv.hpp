#pragma once

#include "core/image/image.hpp"

namespace tessera::io {

/// A PET series in standardised uptake values by body weight, with the dose decayed as the vendor-neutral recipe of
/// QIBA (2018) has it. Throws an Error that names the tags that are missing or cannot be right.
Image in_suv(const Image& pet);

}  // namespace tessera::io
