#pragma once

// Widths, contrast and profiles in one frame of a recording, each as it is formed and as it was before the correction.
// They are measured on small pictures of their own, so they do not depend on the grid that is saved.

#include "core/methods/soundspeed/imaging.hpp"
#include "core/task/result.hpp"

namespace tessera::beamform {

/// Adds a table for each of the arguments `target`, `inside` and `line` that is given. Their places are those in the
/// picture that `after` forms. Before is at the recording's own speed, with no lag.
void add_quality(TaskResult& result, const Arguments& arguments, const Recording& frame,
                 const soundspeed::Imaging& after, soundspeed::Backend& backend, const Context& context);

}  // namespace tessera::beamform
