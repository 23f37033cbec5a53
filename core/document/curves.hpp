// The values of a 4D image through time. Each table has the time in its first column, and in the others the means
// of each band, which are named if there are several; a frame with no data there has NaN.
#pragma once

#include "core/document/readings.hpp"

namespace tessera {

/// At the voxel that holds a world position.
Table curve_at(const Image& image, Vec3 world);

/// Inside each of the readings that is an ellipse.
Table curves_in_ellipses(const Image& image, const std::vector<Reading>& readings);

/// Under each label that has voxels on the image's grid, as it lies in each frame.
/// Throws Error for more than a thousand.
Table curves_of_labels(const Image& image, const Labels& labels, const std::stop_token& stop = {});

}  // namespace tessera
