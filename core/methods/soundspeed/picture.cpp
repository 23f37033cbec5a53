#include "core/methods/soundspeed/picture.hpp"

#include <algorithm>

#include "core/cpu/parallel.hpp"

namespace tessera::soundspeed {
namespace {

/// What the medium does to the echoes from one true depth.
struct AtDepth {
  float stretch, spread;  ///< From the true place to the shown one.
  int frame;
};

/// For each whole column of true depth, down to `deepest`.
std::vector<AtDepth> depths_in(const Scan& scan, const Medium& medium, const std::vector<double>& speeds, int deepest) {
  std::vector<AtDepth> all;
  for (int columns = 0; columns <= deepest; ++columns) {
    const double depth = scan.millimetres(columns + 0.5);
    const double shown = medium.shown_depth(depth);
    const double speed = medium.average_speed(shown);
    const auto nearest = std::ranges::min_element(speeds, {}, [&](double one) { return std::abs(one - speed); });
    all.push_back({static_cast<float>(shown / depth), static_cast<float>(std::pow(scan.speed / speed, 2)),
                   static_cast<int>(nearest - speeds.begin())});
  }
  return all;
}

/// An empty picture that reaches as deep as the scan really does. A sector also opens wider in a faster medium.
Image canvas_for(const Scan& scan, const Medium& medium) {
  const Vec3 first = scan.geometry.to_world.origin;
  const Vec3 last = scan.geometry.to_world(centre_of({scan.size.x - 1, scan.size.y - 1, 0}));
  const double top = std::min(medium.true_depth(first.y), scan.upright ? HUGE_VAL : first.y);
  const double bottom = medium.true_depth(last.y);
  const double row = (bottom - top) / (scan.size.y - 1);
  Geometry geometry = scan.geometry;
  geometry.to_world.origin.y = top;
  geometry.to_world.axes[1].y = row;
  if (scan.upright) return {SampleType::uint8, scan.size, geometry};
  const double margin = (last.x - first.x) / 2 * std::max(0.0, std::pow(bottom / last.y, 2) - 1);
  geometry.to_world.origin.x -= margin;
  geometry.to_world.axes[0].x = row;
  return {SampleType::uint8, {1 + static_cast<int>((last.x - first.x + 2 * margin) / row), scan.size.y, 1}, geometry};
}

/// A place among the pixels of a picture; one just outside is taken to be on its edge.
Between between_pixels(Vec3 place, Extent size) {
  if (!(place.x > -0.5 && place.x < size.x - 0.5 && place.y > -0.5 && place.y < size.y - 0.5)) return {};
  const double x = std::clamp(place.x, 0.0, size.x - 1.001);
  const double y = std::clamp(place.y, 0.0, size.y - 1.001);
  const Voxel corner{static_cast<int>(x), static_cast<int>(y), 0};
  return {static_cast<int>(size.offset(corner)), static_cast<float>(x - corner.x), static_cast<float>(y - corner.y)};
}

}  // namespace

Image true_picture(const Scan& scan, const Image& sweep, const std::vector<double>& speeds, const Medium& medium,
                   double f_number) {
  Image picture = canvas_for(scan, medium);
  const Extent size = picture.size();
  const double unit = scan.millimetres(1);
  const Affine to_world = picture.geometry().to_world;
  const Affine to_sweep = scan.geometry.to_world.inverse();
  const auto deepest = static_cast<int>(to_world({0, 1.0 * size.y, 0}).y / unit);
  const std::vector<AtDepth> depths = depths_in(scan, medium, speeds, deepest);
  const Receiver receiver = scan.receiver(f_number);
  const auto frames = sweep.samples<std::uint8_t>();
  const auto levels = picture.writable<std::uint8_t>();
  parallel_each(size.count(), 4096, [&](std::int64_t i) {
    const Vec3 world = to_world(centre_of(size.voxel(i)));
    const Point point{static_cast<float>(world.x / unit), static_cast<float>(world.y / unit)};
    const float depth = scan.face.depth(point);
    const AtDepth& there = depths[std::clamp(static_cast<int>(depth), 0, deepest)];
    const Point shown = receiver.aperture_of(point).moved(there.stretch, there.spread);
    const Between place =
        depth > 0 ? between_pixels(to_sweep({shown.x * unit, shown.z * unit, 0}), scan.size) : Between();
    levels[i] = place.level_in(&frames[there.frame * scan.size.count()], scan.size.x);
  });
  return picture;
}

}  // namespace tessera::soundspeed
