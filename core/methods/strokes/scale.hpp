#pragma once

#include "core/methods/strokes/grid.hpp"

namespace tessera::strokes {

/// Brings one band into units of its own variation inside the objects, and flattens what is far from all of them.
struct Scale {
  float middle = 0, per_unit = 1;
  float low = 0, high = 0;

  /// No value stays none.
  TESSERA_HD float operator()(float value) const { return smaller(larger((value - middle) * per_unit, low), high); }
  bool operator==(const Scale&) const = default;
};

/// For all objects together, from each band's value under each mark. Medians are used throughout, so that gas under a
/// stroke or a slip of the hand changes nothing. Throws Error if no object's stroke lies on data.
std::vector<Scale> pooled_scales(const std::vector<std::vector<float>>& bands, const std::vector<Mark>& marks);

/// For one object. A line holds few values, so a band keeps its pooled scale unless this object is clearly rougher or
/// more even than the others.
std::vector<Scale> own_scales(const std::vector<std::vector<float>>& bands, const std::vector<Mark>& marks,
                              Object object);

}  // namespace tessera::strokes
