// Two dates of a scene as one image, and its segments.
#pragma once

#include "core/methods/objects/finding.hpp"
#include "core/methods/registration/fluid.hpp"
#include "core/task/result.hpp"

namespace tessera::change {

/// How far the second date lies from its place.
struct Shift {
  Vec3 offset{};                      ///< In the first date's pixels.
  std::string doubt{};                ///< Why none could be found, if none could.
  std::optional<Affine> to_second{};  ///< From the first date's world, unless the offset is too small to matter.
};

/// Registers the dates' brightness. Without a `registrar` they are taken as they lie. Throws Error if they do not
/// overlap.
Shift shift_between(const Image& before, const Image& after, registration::BackendFactory registrar, Context& context);

/// The bands before and then those after, on the first date's grid. Throws Error if they do not overlap.
Image paired(const Image& before, const Image& after, const Shift& shift);

/// Adds the offset to the figures and the summary, and any doubt to the warnings.
void report_shift(TaskResult& out, const Shift& shift, const Image& before);

/// Segments in which both dates are even. Every band counts alike, as if its deviation were 20.
objects::Objects joint_segments(const Image& both, double scale, multires::BackendFactory segmenter, Context& context);

}  // namespace tessera::change
