// The steps that follow connections, on runs.
#pragma once

#include "core/labels/runs.hpp"

namespace tessera::tidy {

/// The face-connected parts of some runs, from the largest; of equals, the first in storage.
std::vector<Runs> islands_of(const Runs& runs, Extent grid);

/// The parts of `runs` that `others` cover, or else those that they do not.
Runs covered_by(const Runs& runs, const Runs& others, Extent grid, bool covered);

}  // namespace tessera::tidy
