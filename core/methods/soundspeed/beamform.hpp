#pragma once

// Delay-and-sum with coherent compounding of plane waves, for a sweep of trial speeds.

#include "core/image/recording.hpp"
#include "core/methods/soundspeed/backend.hpp"

namespace tessera::soundspeed {

struct Focusing {
  double f_number = 1.5;  ///< Depth over the width of the receiving aperture.
  double pulse_lag = 0;   ///< In seconds: how much later than its time of flight an echo peaks.
};

struct Sweep {
  Image frames;  ///< 8 bits, with one gain for all: the region's brightest pixel is white.
  std::vector<double> coherence, plain_coherence;  ///< The region's mean coherence factor: by intensity, and by area.
};

/// The grid that a recording is shown on, in mm: half a pitch by 0.4 wavelengths at the nominal speed.
std::pair<Extent, Geometry> grid_for(const Recording& recording);

/// The middle half of the columns, and the rows from 22% to 68% of the depth.
Box default_region(Extent size);

/// Makes one `frame` of the recording into a picture for each speed.
Sweep beamform(const Recording& recording, int frame, const std::vector<double>& speeds, Focusing focusing, Box region,
               Backend& backend);

/// How many samples that adds up, counting only those inside the aperture.
double count_sums(const Recording& recording, int speeds, Focusing focusing);

/// Every frame at the nominal speed, with the recording attached.
Image picture_of(const std::shared_ptr<const Recording>& recording, Context& context);

}  // namespace tessera::soundspeed
