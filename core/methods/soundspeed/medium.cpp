#include "core/methods/soundspeed/medium.hpp"

#include <algorithm>
#include <cmath>

namespace tessera::soundspeed {

double Medium::share_of(int layer, double shown) const {
  if (shown <= 0) return layer == 0 ? 1 : 0;
  const double top = layer == 0 ? 0 : boundaries[layer - 1];
  const double bottom = layer < std::ssize(boundaries) ? std::min(boundaries[layer], shown) : shown;
  return std::max(0.0, bottom - top) / shown;
}

double Medium::average_speed(double shown) const {
  double square = 0;
  for (int layer = 0; layer < std::ssize(speeds); ++layer)
    square += share_of(layer, shown) * speeds[layer] * speeds[layer];
  return std::sqrt(square);
}

double Medium::true_depth(double shown) const {
  double speed = 0;
  for (int layer = 0; layer < std::ssize(speeds); ++layer) speed += share_of(layer, shown) * speeds[layer];
  return shown * speed / shown_speed;
}

double Medium::shown_depth(double depth) const {
  double shown_top = 0;
  double top = 0;
  std::size_t layer = 0;
  for (; layer < boundaries.size(); ++layer) {
    const double bottom = top + (boundaries[layer] - shown_top) * speeds[layer] / shown_speed;
    if (depth <= bottom) break;
    top = bottom;
    shown_top = boundaries[layer];
  }
  return shown_top + (depth - top) * shown_speed / speeds[layer];
}

}  // namespace tessera::soundspeed
