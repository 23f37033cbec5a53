#pragma once

#include "core/labels/runs.hpp"

namespace tessera::tidy {

/// How one empty slice is made from the signed distances of the drawn slices around it.
struct Blend {
  int key[4] = {-1, -1, -1, -1};  ///< Places in `Gaps::drawn`: two before and two after. -1 leaves the slice empty.
  float weight[4] = {};
  Voxel shift_before, shift_after;  ///< Where the nearest two are read, if the shape moves between them.
};

/// The empty slices between those that a label has been drawn on.
struct Gaps {
  int axis = 2;
  Box box;
  std::vector<int> drawn{};     ///< The slices of the box that are needed.
  std::vector<Blend> blends{};  ///< For each of its slices.
};

/// The gaps across the axis on which the label looks most like single slices, or nothing if it has none. A gap between
/// two solid parts, such as the kidneys under one label, is none.
std::optional<Gaps> gaps_in(const Runs& runs, Extent grid);

}  // namespace tessera::tidy
