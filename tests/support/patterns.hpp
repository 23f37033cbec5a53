#pragma once

#include <algorithm>
#include <cmath>

#include "tests/support/images.hpp"

namespace tessera::test {

/// A smooth pattern in world coordinates that fades out 45 mm from the origin.
inline double pattern(Vec3 at) {
  const double waves =
      std::sin(at.x / 4 + 2 * std::sin(at.y / 9)) * std::cos(at.y / 5 + at.z / 11) + std::sin(at.z / 4 + at.x / 13);
  return std::clamp((45 - length({at.x, 1.2 * at.y, 1.3 * at.z})) / 3, 0.0, 1.0) * (300 + 100 * waves + at.x);
}

/// `value` on a grid with these axes, centred on the origin.
inline Image scan_of(Extent size, std::array<Vec3, 3> axes, const std::function<double(Vec3)>& value) {
  Geometry geometry{{axes, {}}, Space::patient, {}};
  geometry.to_world.origin = geometry.to_world(centre_of({size.x - 1, size.y - 1, size.z - 1})) * -0.5;
  return image_of(
      SampleType::float32, size, [&](Voxel at) { return value(geometry.to_world(centre_of(at))); }, geometry);
}

/// Four slabs side by side, each ten voxels wide, of 0, 100, 200 and 300.
inline Image slabs() {
  return image_of(SampleType::int16, {40, 30, 20}, [](Voxel at) { return 100 * std::floor(at.x / 10.0); });
}

/// A turn about z, and then a shift.
inline Affine turned(double degrees, Vec3 shift = {}) {
  const double cosine = std::cos(degrees * M_PI / 180);
  const double sine = std::sin(degrees * M_PI / 180);
  return {{{{cosine, sine, 0}, {-sine, cosine, 0}, {0, 0, 1}}}, shift};
}

inline Outcome registered(const Image& fixed, const Image& moving, const Arguments& arguments = {},
                          DeviceChoice device = DeviceChoice::cpu, int threads = 0) {
  return run("register", {{{"fixed", fixed}, {"moving", moving}}, arguments}, device, threads);
}

}  // namespace tessera::test
