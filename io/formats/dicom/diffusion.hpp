#pragma once

#include "io/formats/dicom/groups.hpp"
#include "io/formats/dicom/slice.hpp"

namespace tessera::io {

/// The diffusion weighting of a slice whose geometry has been read: from the standard's tags, or from those of
/// Siemens, GE, Philips, Canon or United Imaging. Nothing if it has no b-value.
std::optional<Weighting> gradient_of(Groups groups, const Slice& slice);

}  // namespace tessera::io
