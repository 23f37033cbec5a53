#pragma once

#include <stop_token>

#include "core/labels/runs.hpp"

namespace tessera {

/// The measures of a label that cannot be kept up to date as sums are.
struct LabelDetails {
  double minimum = NAN, maximum = NAN, median = NAN;  ///< NaN if no voxel has a value.
  double diameter = 0;                                ///< The longest distance between the centres of two voxels.
  double surface = NAN;                               ///< The area of its mesh; NaN in 2D.
  double peak = NAN;                                  ///< For a PET volume only, as `peak_among` has it.
  double long_axis = NAN, short_axis = NAN;           ///< In mm, as `axial_diameters` has them; NaN but in a volume.
};

/// Whether it is a volume with a size in mm.
inline bool has_axial_slices(const Image& grid) { return grid.size().z > 1 && grid.geometry().space == Space::patient; }

/// The area of the smooth surface around some voxels of a volume, in the unit of `voxel_sides` squared.
double surface_of(const Runs& runs, const Image& grid, const std::stop_token& stop = {});

/// The values are the first channel of `measured`, which lies on the grid of the runs. Lengths are in the unit of
/// `voxel_sides`.
LabelDetails details_of(const Runs& runs, const Image& measured, const std::stop_token& stop = {});

}  // namespace tessera
