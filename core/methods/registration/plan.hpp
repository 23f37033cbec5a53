#pragma once

// The choices that are made from the images themselves: intensity ranges, bins, smoothing, and the pyramid's grids.

#include <optional>
#include <vector>

#include "core/compute/band_matrix.hpp"
#include "core/image/image.hpp"
#include "core/methods/registration/similarity.hpp"

namespace tessera::registration {

/// What a fixed subset of an image's voxels tells.
struct Survey {
  Interval range;            ///< The values that count as 0 and 1.
  Vec3 centre;               ///< Of mass, as an index.
  bool two_valued = false;   ///< A drawing or a mask, in which fine bins find nothing to follow.
  bool has_gaps = false;     ///< Some voxels may have no data.
  std::vector<Vec3> body{};  ///< The indices of some voxels that are not background.
};

/// Throws an Error that speaks of the `role` image if it is constant.
Survey survey(const Image& image, const char* role);

/// One level of the pyramid. The images are compared on its voxels; the flow is worked out on a coarser grid of nodes,
/// which a cubic B-spline joins, since the blurs leave it no finer detail.
struct Level {
  Vec3 shrink, moving_shrink;  ///< Voxels of the full images in one of the level's.
  Vec3 spacing, node_spacing;
  Extent size, moving_size, nodes;
  compute::Separable shrink_fixed, shrink_moving;
  int bins = 0;
  Force force = Force::mutual_information;
  compute::Separable window;  ///< For local correlation.

  // Not for the linear stage.
  compute::Separable spline;  ///< From nodes to voxels.
  compute::Separable gather;  ///< Back again.
  compute::Separable blur_force, blur;
  int solver_iterations = 0;
  double longest_step = 0;
  int step_range = 25;  ///< A flow ends when only steps this many times shorter are left to try.
};

/// The side by which an image's size is judged, in world units: the shorter in 2D and the middle one in 3D.
double typical_side(const Image& image);

/// The width of both blurs at the finest level, in world units.
double default_smoothing(const Image& fixed);

/// As many levels as leave 32 voxels along the typical side. Coarser ones blur a small crop's anatomy away, and the
/// flow then follows its surroundings.
int default_levels(const Image& fixed, double smoothing);

/// Voxels `factor` times the fixed image's finest spacing. Bins follow their number unless given.
Level plain_level(const Image& fixed, const Image& moving, int factor, std::optional<int> bins, Force force);

/// The same, but blurred a little at full size too. Interpolation smooths noise most halfway between voxels, which
/// would otherwise draw a linear map there.
Level linear_level(const Image& fixed, const Image& moving, int factor, std::optional<int> bins, Force force);

/// The bins for a flow.
int default_bins(const Image& fixed);
Level fluid_level(const Image& fixed, const Image& moving, int factor, int bins, Force force, double smoothing);

}  // namespace tessera::registration
