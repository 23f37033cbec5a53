#pragma once

#include "core/image/image.hpp"

namespace tessera::io {

/// A PET series in standardised uptake values by body weight, by the vendor-neutral recipe of QIBA (2018) and the
/// manual of Vácha (2026). Throws an Error that names the tags that are missing or cannot be right.
Image in_suv(const Image& pet);

}  // namespace tessera::io
