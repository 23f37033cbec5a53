// The surface on which each object is a hill.
#pragma once

#include "core/methods/instances/signal.hpp"

namespace tessera::instances {

/// Lengths are in the unit of `voxel_sides`.
struct Hills {
  Image values;  ///< The signal with its gaps bridged.
  Image relief;  ///< The surface upside down, to be flooded; NaN off the objects.
  /// A top stands this far above the pass to a higher one.
  double prominence = 0;
  /// Nothing higher lies within this distance of it, and within this much more for each unit of its height.
  double reach = 0, reach_by_height = 0;
  double least_area = 0;

  std::optional<double> size{};
  double min_value = 0;
  std::string doubt{};
};

/// A canopy model is its own surface, and a tree's reach grows with its height (Popescu and Wynne 2004). In a mask the
/// surface is the distance from the edge. Otherwise it is the sum of that distance and the blurred signal, so that
/// objects part where they narrow as well as where they fade.
Hills hills_of(const Signal& signal, const Params& params, filter::Filterer filterer, Context& context);

}  // namespace tessera::instances
