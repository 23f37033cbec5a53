#pragma once

// The speed that focuses best, against depth.

#include "core/methods/soundspeed/sweep.hpp"

namespace tessera::soundspeed {

/// The echoes from about 13 wavelengths of depth. Each band shares half of them with the next.
struct Band {
  double depth = 0;      ///< In mm from the probe's face, as the scan shows it.
  double speed = 0;      ///< An average over all that lies above, and not the speed at this depth.
  double error = 0;      ///< Its standard error.
  double coherence = 1;  ///< At that speed.
};

/// Tiles for a profile along the lines of a region, from the probe down to the region's end or to the scan's.
Tiling profile_tiling(const Scan& scan, Box region_lines, bool whole_depth);

/// The bands that have a clear peak of coherence, from the top.
std::vector<Band> profile_of(const Scan& scan, const Tiles& tiles, const std::vector<double>& speeds, Weight weight);

}  // namespace tessera::soundspeed
