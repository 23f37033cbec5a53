#pragma once

// What `Force::automatic` does. docs/registration.md gives the cases that each rule rests on.

#include "core/methods/registration/flow.hpp"

namespace tessera::registration {

/// Whether both images are drawings or masks.
bool are_drawings(const Side& fixed, const Side& moving);

/// `given` with the paper's method in place of what is not given.
Params usual_params(Params given, const Image& fixed);

/// What trial flows on the coarsest level have shown of a pair.
struct Evidence {
  Trial by_information, by_difference;
  double detail_shared = 1;       ///< The mutual information at full size over that on the coarsest level.
  std::optional<Trial> reversed;  ///< By information, with the images exchanged; only if `moved_under_one_contrast`.
};

/// Whether equal tissue has equal intensity and has moved far, as between two phases of a heart.
bool moved_under_one_contrast(const Evidence& evidence);

/// `given` with the force chosen, and with what suits that force in place of what is not given.
Params adapted_params(Params given, const Side& fixed, const Side& moving, const Evidence& evidence);

/// After the first flow: whether a second in the other direction is worth its time.
bool suits_both_ways(const Side& fixed, const Side& moving, const Evidence& evidence, double least_jacobian);

}  // namespace tessera::registration
