// Rigid motion correction of a series.
//
// Each frame is aligned to a reference frame by Gauss-Newton steps, from coarse to fine, with the derivatives taken
// once from the reference (Baker and Matthews 2004). What is minimised is the correlation ratio (Roche et al. 1998): a
// frame is compared with its own piecewise linear function of the reference's values, so contrast may change. Residuals
// are weighted by their spread at each value and by Cauchy's function, so what enhances or is noisy counts for little.
// Frames do not depend on each other, and are aligned together.
#pragma once

#include <optional>

#include "core/image/image.hpp"
#include "core/task/context.hpp"

namespace tessera::motion {

struct Params {
  /// Unless given, the frame of highest median correlation with the others.
  std::optional<int> reference{};
  bool resample = true;
};

struct FrameMotion {
  Affine map;           ///< From a point of the reference to its place in this frame, in the world.
  double match = 1;     ///< The share of the frame's variance that the reference explains, from 0 to 1.
  double outside = 0;   ///< The share of the body that has left the field of view.
  bool settled = true;  ///< The steps had become short before they ran out.
};

struct Corrected {
  int reference = 0;
  Vec3 centre;  ///< Of the body in the reference.
  std::vector<FrameMotion> frames;
  /// Floats: each frame resampled once with the cubic kernel of Keys (1981), and with the edge's value beyond the edge.
  Image series{};
};

/// Gives the same bits on either device. Throws Error if the reference is blank.
using Corrector = Corrected (*)(const Image& series, const Params&, Context&);

Corrected correct_on_cpu(const Image& series, const Params& params, Context& context);

}  // namespace tessera::motion
