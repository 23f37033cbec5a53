// Which objects have changed, and whether that can be trusted.
#pragma once

#include <optional>
#include <string>

#include "core/methods/change/mad.hpp"

namespace tessera::change {

struct Decision {
  Alteration alteration;
  double threshold = 0;  ///< The magnitude above which an object has changed.
  std::string doubt;     ///< Why the decision may be wrong, or nothing.

  bool has_changed(std::size_t object) const { return alteration.magnitudes[object] > threshold; }
};

/// Fits the ground that stayed the same, and parts the objects at `threshold`, or else where they part best.
/// A wide and even change, such as a flood, can pass for that ground; the fit is then repeated on the other objects.
Decision decide(const Dates& dates, std::optional<double> threshold);

/// The area of the objects that have changed.
double changed_area(const Dates& dates, const Decision& decision);

}  // namespace tessera::change
