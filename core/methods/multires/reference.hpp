#pragma once

#include "core/methods/multires/multires.hpp"

// Scoring segments against reference objects, and finding the parameters that score best.
namespace tessera::multires {

/// Means over the reference objects.
struct Match {
  int references = 0;
  /// The area missed plus the area in excess, over the reference's area, for the segment that overlaps it most.
  double rbsb = 0, median_rbsb = 0;
  /// The IoU with the union of the segments that lie more than half inside.
  double achievable_iou = 0;
};

/// One match for each level. Each label of `reference` with at least `least_pixels` pixels of data is an object.
std::vector<Match> match(const Result& result, const Image& reference, int least_pixels);

/// The segments' standard deviation, averaged by area and then over bands.
double mean_deviation(const Image& labels, const Image& image);

/// `params` with the scale, shape and compactness that give the lowest mean RBSB.
/// It searches one parameter at a time, and each trial tries a ladder of nested scales about `params.scales[0]`.
Params fit(const Image& image, const Image& reference, int least_pixels, Params params, Context& context,
           BackendFactory backend);

}  // namespace tessera::multires
