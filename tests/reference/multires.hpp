#pragma once

#include <vector>

#include "core/image/image.hpp"

namespace tessera::test {

/// Baatz and Schäpe's method, one merge at a time and in double precision, with every cost worked out from the
/// segments' pixels. Segments are visited in a scattered order; each merges with its cheapest neighbour, or with
/// `mutual` follows cheapest neighbours until two choose each other. Labels are not consecutive.
Image sequential_multires(const Image& image, double scale, bool mutual);

/// The rise in heterogeneity if these two sets of pixels were one, at shape 0.1 and compactness 0.5.
double cost_from_pixels(const Image& image, const std::vector<int>& first, const std::vector<int>& second,
                        bool ellipse = false);

}  // namespace tessera::test
