#pragma once

#include "core/samples/phantom.hpp"

namespace tessera {

/// Two FLAIR-like scans of the head, with balls in the white matter. Of those, the first doubles its radius from 4 mm,
/// the second stays at 6, the third goes, and the fourth is new with 4.
struct LesionPhantom {
  /// The partner is the later visit, which is turned, moved and shaded. The truths have each ball's number.
  Phantom visits;
  Image change;  ///< On the first's grid: 1 where a ball is at only one of the visits.
};

LesionPhantom lesion_phantom(double spacing_mm = 1.5);

}  // namespace tessera
