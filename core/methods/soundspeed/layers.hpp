#pragma once

// Explains a profile by layers, or by a lag of the pulse.
//
// Echoes that peak later than their time of flight seem to have crossed a thin layer in which sound stands still, so
// the speed seems to rise with depth as it does below a slow layer. Only bands from within that layer tell them apart.

#include "core/methods/soundspeed/lag.hpp"
#include "core/methods/soundspeed/medium.hpp"

namespace tessera::soundspeed {

constexpr int most_layers = 4;

/// A uniform medium whose echoes are late.
struct Slope {
  double seconds = 0, speed = 0;
};

struct Layering {
  /// It has no more layers than the profile shows clearly, and so one if a lag explains it as well.
  Medium medium;
  std::optional<Slope> slope{};  ///< If there is one layer, and the profile clearly slopes.
  double misfit = 0;             ///< How far the bands stray from that beyond what their errors allow, in m/s.
};

/// The simplest account of a profile, with up to `layers` layers. None if it has too few bands to tell.
std::optional<Layering> explain(const std::vector<Band>& profile, int layers, double shown_speed = nominal_speed);

}  // namespace tessera::soundspeed
