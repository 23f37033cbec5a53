// Making one region of a watershed larger or smaller, while the others stay. Regions may be numbered afresh.
#pragma once

#include <optional>

#include "core/labels/hierarchy.hpp"

namespace tessera {

/// The cut with the region of `basin` joined to the one beyond its lowest pass, or nothing if there is none.
std::optional<Cut> up_the_branch(const Hierarchy& hierarchy, const Cut& cut, Label basin);

/// The cut with that region parted where its two largest lakes meet, or nothing if it is a single basin.
std::optional<Cut> down_the_branch(const Hierarchy& hierarchy, const Cut& cut, Label basin);

}  // namespace tessera
