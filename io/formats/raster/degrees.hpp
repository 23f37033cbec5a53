#pragma once

#include <memory>
#include <optional>

#include "core/image/geometry.hpp"

namespace tessera::io {

struct LatLon {
  double latitude = 0, longitude = 0;
};

/// Between the coordinates of a map and degrees of WGS 84. Making one is slow, and using it is quick.
class Degrees {
 public:
  explicit Degrees(const Geometry& map);

  /// These give nothing if the map has no known system, or the place lies beyond that.
  std::optional<LatLon> at(Vec3 world) const;
  std::optional<Vec3> world_at(LatLon place) const;

 private:
  std::shared_ptr<void> forward_, back_;
};

}  // namespace tessera::io
