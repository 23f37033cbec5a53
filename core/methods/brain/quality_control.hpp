#pragma once

#include "core/methods/brain/steps.hpp"

namespace tessera::brain {

/// Why a mask is not that of a whole brain, or nothing. One that was `given` is trusted not to leak.
std::string qc_of_mask(const Image& scan, const MaskQcMetrics& qc, bool given);

/// Why the mask may have lost a part under shading of this span, or nothing.
std::string qc_of_shading(double field_span);

/// Why the tissues are not those of a brain, or nothing. `vessels_ml` is what was too bright for any.
std::string qc_of_tissues(const Image& scan, Contrast contrast, const TissueFractions& amounts, double vessels_ml);

/// A guess from a few thousand voxels, quick enough for the moment at which an image is opened.
bool looks_like_head_mri(const Image& image);

}  // namespace tessera::brain
