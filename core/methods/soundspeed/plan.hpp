#pragma once

#include "core/methods/soundspeed/backend.hpp"
#include "core/methods/soundspeed/scan.hpp"

namespace tessera::soundspeed {

struct Focusing {
  double f_number = 1.5;  ///< Depth over the width of the receiving aperture.
  double pulse_lag = 0;   ///< In seconds: how much later than its time of flight an echo peaks.
};

/// For the samples between two times on the record's clock, or else for all.
Signal signal_for(const Recording& recording, Interval times = {-HUGE_VAL, HUGE_VAL});

/// The tables for forming the whole of a scan at each of these speeds. Its ranges are those that `scan.speed` gives
/// the echoes. Throws Error if a plane wave is steered too far to leave the probe at one of the speeds.
Plan plan_for(const Recording& recording, const Signal& signal, const Scan& scan, const std::vector<double>& speeds,
              Focusing focusing);

}  // namespace tessera::soundspeed
