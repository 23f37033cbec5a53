#pragma once

// Lays out the lines that a recording is beamformed along, and the picture that shows them.

#include <vector>

#include "core/methods/soundspeed/math.hpp"

namespace tessera::soundspeed {

/// How long a probe may ring after it has fired, in seconds.
constexpr double ringing_time = 8e-6;

struct Scan {
  double column = 0;  ///< Half a pitch, in metres: the unit of the face, the lines and their ranges.
  double speed = 0;   ///< The one that turns the times of echoes into its ranges.
  float wavelength = 0;
  probe::Face face;
  std::vector<Line> lines;
  int rows = 0;
  float first_range = 0, row_step = 0;
  bool upright = false;  ///< The lines and rows are those of the picture. Otherwise its pixels are square.
  Extent size;           ///< Of the picture.
  Geometry geometry;     ///< Of the picture, in mm.

  Fan fan() const { return {lines.data(), static_cast<int>(lines.size()), rows, first_range, row_step}; }
  Receiver receiver(double f_number) const { return {face, static_cast<float>(0.5 / f_number), !upright}; }
  double millimetres(double columns) const { return 1000 * column * columns; }
  /// How long an echo from this many columns takes, there and back.
  double seconds(double columns) const { return 2 * column * columns / speed; }
  /// Where a place in the picture lies, in columns.
  Point point_at(double x, double y) const;
};

/// Focused beams are their own lines. Other waves get lines half a pitch apart that leave the probe at right angles,
/// or from a phased probe a fan of 90 degrees. Rows are 0.4 wavelengths apart at the recording's own speed.
/// Throws Error if the recording's times and frequencies give no sensible picture.
Scan scan_of(const Recording& recording);

/// The middle half of the columns, and the rows from 22% to 68% of the depth.
Box default_region(Extent size);

/// The same part of a scan's lines and rows, as a box in its picture. It reaches well below the focus of any beams.
Box default_region(const Recording& recording);

/// The pixels that lie in a region of the picture, in up to 4 by 4 tiles. Throws Error if there are none.
Tiling tiling_of(const Scan& scan, Box region);

/// How far in front of the probe its beams are focused, in metres; 0 for other waves.
double focal_depth(const Recording& recording);

}  // namespace tessera::soundspeed
