#pragma once

#include <span>

#include "core/methods/strokes/grid.hpp"

namespace tessera::strokes {

/// Brings one band into units of its own variation inside the objects, and flattens what is far from all of them.
struct Scale {
  float middle = 0, per_unit = 1;
  float low = 0, high = 0;

  /// No value stays none.
  TESSERA_HD float operator()(float value) const { return smaller(larger((value - middle) * per_unit, low), high); }
};

/// From a band's value under each mark. Medians are used throughout, so that gas under a stroke or a slip of the hand
/// changes nothing. Throws Error if no object's stroke lies on data.
Scale scale_from(std::span<const float> values, const std::vector<Mark>& marks);

}  // namespace tessera::strokes
