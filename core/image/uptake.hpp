// What is particular to measuring PET.
#pragma once

#include "core/image/image.hpp"

namespace tessera {

/// The unit of standardised uptake values by body weight.
constexpr const char* suv_unit = "SUV";

inline bool is_pet(const Image& image) { return image.metadata().modality == "PT"; }

/// The highest mean in a sphere of 1 mL about any of these voxels: the peak of PERCIST (Wahl et al. 2009). Voxels count
/// by the share of them that lies in the sphere. NaN for a single slice, or if none of them has a value.
double peak_among(const std::vector<Voxel>& centres, const Image& image);

}  // namespace tessera
