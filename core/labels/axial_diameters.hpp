// The long and short axis of a lesion, as RECIST 1.1 (Eisenhauer et al. 2009) takes them.
#pragma once

#include "core/image/measure.hpp"
#include "core/labels/runs.hpp"

namespace tessera {

/// The axis of a grid across which its slices are most nearly axial.
int axial_axis(const Image& grid);

/// Calipers on some voxels, which must not be none: the longest diameter of any connected part in any axial slice, and
/// the longest chord at right angles to it in that part. Their ends lie between the outermost voxels' centres and their
/// edges, where a round outline is to be expected.
Measurement axial_diameters(const Runs& runs, const Image& grid);

inline double long_axis(const Measurement& calipers) {
  return std::max(length(calipers.points[1] - calipers.points[0]), length(calipers.far_end - calipers.points[2]));
}
inline double short_axis(const Measurement& calipers) {
  return std::min(length(calipers.points[1] - calipers.points[0]), length(calipers.far_end - calipers.points[2]));
}

}  // namespace tessera
