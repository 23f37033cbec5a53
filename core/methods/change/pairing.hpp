// Two dates of a scene as one image, and its segments.
#pragma once

#include "core/methods/objects/finding.hpp"
#include "core/methods/registration/fluid.hpp"

namespace tessera::change {

struct Pair {
  Image both;           ///< The bands before and then those after, on the first date's grid.
  Vec3 offset;          ///< In its pixels: how far the second lay from its place.
  std::string doubt{};  ///< Why no offset could be found, if none could.
};

/// With a `registrar`, the second date is first shifted onto the first. Throws Error if they do not overlap.
Pair paired(const Image& before, const Image& after, registration::BackendFactory registrar, Context& context);

/// Segments in which both dates are even. Every band counts alike, as if its deviation were 20.
objects::Objects joint_segments(const Image& both, double scale, multires::BackendFactory segmenter, Context& context);

}  // namespace tessera::change
