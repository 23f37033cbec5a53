#pragma once

// Works out what kind of probe and waves a file's coordinates describe.

#include <vector>

#include "core/image/recording.hpp"

namespace tessera::io {

/// Sets the recording's first element, pitch and radius from the elements' positions in metres, and puts its samples
/// in their order from left to right. Throws Error unless they lie evenly on a line or a convex arc through (0, 0).
void place_elements(Recording& recording, const std::vector<Vec3>& elements);

/// A wave as UFF gives it.
struct StoredWave {
  Wave wave;  ///< With any front but `plane` still to be told from its source.
  Vec3 origin{};
  std::vector<double> apodization{};  ///< For each element, or empty.
};

/// The waves of a recording whose `elements` have been placed. Throws Error if focused ones are mixed with others.
std::vector<Wave> waves_of(const Recording& recording, const std::vector<StoredWave>& stored,
                           const std::vector<Vec3>& elements);

}  // namespace tessera::io
