#include "core/image/measure.hpp"

namespace tessera {

Distance distance_in(const Image& image, Vec3 from, Vec3 to) {
  const Geometry& geometry = image.geometry();
  const Affine to_index = geometry.to_world.inverse();
  const Vec3 step = to_index.direction(to - from);
  if (geometry.ground) {
    const PixelSize metres = geometry.ground->at((from + to) * 0.5);
    return {std::hypot(step.x * metres.width, step.y * metres.height), "m"};
  }
  for (const auto& [pixels, across, down] : image.metadata().calibrations) {
    const auto inside = [&](Vec3 index) {
      return index.x + 0.5 >= pixels.x.low && index.x + 0.5 <= pixels.x.high && index.y + 0.5 >= pixels.y.low &&
             index.y + 0.5 <= pixels.y.high;
    };
    if (inside(to_index(from)) && inside(to_index(to))) return {std::hypot(step.x * across, step.y * down), "mm"};
  }
  if (geometry.space == Space::patient && image.metadata().calibrations.empty()) return {length(to - from), "mm"};
  return {length(step), "px"};
}

}  // namespace tessera
