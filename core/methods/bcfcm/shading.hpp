#pragma once

// Strong shading, found before there are classes.
//
// Under shading as strong as the contrast between tissues, the first classes are the bright and dark parts of the
// shading, and a field that is fitted to them never gets out. The sharpest histogram needs no classes (Sled et al.
// 1998; here as the least entropy, Likar et al. 2001). But it also takes for shading that a brain is darker at its rim,
// so it is believed only as far as it is stronger than anatomy.

#include <array>
#include <vector>

#include "core/methods/bcfcm/model.hpp"

namespace tessera::bcfcm {

/// The monomial coefficients of a field's logarithm.
using Shading = std::array<float, field_terms>;

/// From the values on the layout's lattice. All are 0 unless the shading is strong; its mean logarithm is about 0.
Shading strong_shading(const Layout& layout, const std::vector<float>& samples, const Penalty& penalty);

}  // namespace tessera::bcfcm
