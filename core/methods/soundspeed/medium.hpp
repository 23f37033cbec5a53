#pragma once

#include <vector>

#include "core/image/recording.hpp"

namespace tessera::soundspeed {

/// Layers that follow the probe's face. A shown depth is the one at which `shown_speed` puts an echo, and so
/// stands for its time of flight. Depths are in mm.
struct Medium {
  std::vector<double> speeds;        ///< From the probe down. There is at least one.
  std::vector<double> boundaries{};  ///< The shown depths between them, rising.
  double shown_speed = nominal_speed;

  /// The share of the time down to a shown depth that sound spends in one layer.
  double share_of(int layer, double shown) const;
  /// The one speed that focuses echoes from a shown depth best: the root of the mean squared speed above it, by time
  /// (Dix 1955).
  double average_speed(double shown) const;
  double true_depth(double shown) const;
  double shown_depth(double depth) const;
};

}  // namespace tessera::soundspeed
