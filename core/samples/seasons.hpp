// Samples for work on series, single trees and accuracy.
#pragma once

#include "core/samples/phantom.hpp"

namespace tessera {

/// The landscape once a month from January 2024, with fields that green in summer. Clouds hide about a third of each
/// date, which is bright there and has no data. The truth is its cover.
Phantom cloudy_landscape(Extent size, int dates = 12);

/// A canopy height model of 0.5 m with touching crowns of 14 to 26 m, and with one pixel in thirty empty. Its seeds are
/// the trees' tops.
Phantom canopy_phantom(Extent size);

/// A random sample of a map, with each point's class taken from `truth` on the same grid.
Labels checked_sample(const Labels& map, const Labels& truth, int per_class, int seed = 1);

}  // namespace tessera
