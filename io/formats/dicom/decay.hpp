// How far the injected dose had decayed at the moment that a PET image's values stand for.
#pragma once

#include <span>

#include "core/image/provenance.hpp"
#include "io/formats/dicom/header_faults.hpp"

namespace tessera::io {

/// For each image of a series, the share of the dose that was left. `top` is the header of any one of them.
/// The shares mean nothing if a fault has been added.
std::vector<double> shares_of_dose_left(Tags top, std::span<const SourceImage> images, HeaderFaults& faults);

}  // namespace tessera::io
