#pragma once

#include <map>
#include <set>

#include "core/labels/overlap.hpp"
#include "tests/support/images.hpp"

namespace tessera::test {

/// The mean Dice coefficient of the labels that `truth` and `source` both have, where `found` was carried over from
/// `source`. Labels that the 2012 multi-atlas challenge left out of its scores are left out.
inline double dice_of_regions(const Image& found, const Image& truth, const Image& source) {
  const std::vector<double> ours = values_of(found);
  const std::vector<double> theirs = values_of(truth);
  const std::vector<double> offered = values_of(source);
  std::map<double, Overlap> overlaps;
  for (std::size_t i = 0; i < ours.size(); ++i) {
    ++overlaps[ours[i]].found;
    ++overlaps[theirs[i]].truth;
    if (ours[i] == theirs[i]) ++overlaps[ours[i]].both;
  }
  const std::set<double> known(offered.begin(), offered.end());
  const std::set<double> unscored{0, 42, 43, 46, 63, 64, 69};
  double sum = 0;
  double count = 0;
  for (const auto& [label, overlap] : overlaps) {
    if (overlap.truth == 0 || !known.contains(label) || unscored.contains(label) || (label >= 80 && label < 100))
      continue;
    sum += overlap.dice();
    ++count;
  }
  return sum / count;
}

}  // namespace tessera::test
