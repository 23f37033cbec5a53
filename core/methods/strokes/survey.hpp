// How each object's walk has fared against its strokes.
#pragma once

#include "core/methods/strokes/appearance.hpp"
#include "core/methods/strokes/grid.hpp"

namespace tessera::strokes {

/// The object that is likeliest in a cell, the background aside.
struct Claim {
  Object object;
  float chance;
};

/// What a device has read in the looped cells, and after those in the marked ones.
struct CellReadings {
  std::vector<Claim> claims;
  std::vector<float> values;  ///< One band after another.
};

struct Survey {
  /// The cells with a chance over a half, over those with one over a quarter. It is near 1 where an edge holds the
  /// walk.
  double hold = 1;
  std::vector<int> looped{};     ///< The looped cells that are this object's claim.
  std::vector<float> chances{};  ///< In those.
  std::vector<Appearance> bands{};
  bool has_neighbours = false;  ///< Other objects share its grid.

  /// Where no edge holds it, a short line loses to a long loop, and a chance of a half lies close around the line.
  /// This is 1 if that has clearly happened, and falls to 0 where an edge holds it or it fills half of its loop.
  double shrinkage() const;
  /// The chance at which the border of such an object is to be expected.
  double level() const;
};

/// For each object, from 0 for the background. The holds are left as they are by default.
std::vector<Survey> surveys_of(int objects, Extent size, const std::vector<int>& looped, const std::vector<Mark>& marks,
                               const CellReadings& readings);

}  // namespace tessera::strokes
