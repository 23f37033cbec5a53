#include "core/samples/series.hpp"

#include "core/cpu/parallel.hpp"
#include "core/image/frames.hpp"
#include "core/image/resample.hpp"
#include "core/samples/drawing.hpp"

namespace tessera {
namespace {

constexpr double heart_cavity = 27, heart_wall = 8;

/// Where a point of a short-axis slice lay at end-diastole. The cavity's radius has shrunk to `scale` of what it was,
/// and what is around it keeps its area.
Vec3 at_diastole(Vec3 point, double scale, double cavity) {
  const double radius = std::hypot(point.x, point.y);
  const double now = scale * cavity;
  const double stretch = radius <= now ? 1 / scale : std::sqrt(radius * radius + cavity * cavity - now * now) / radius;
  return {point.x * stretch, point.y * stretch, point.z};
}

Affine wandering_pose(int frame) {
  const auto wave = [&](int key) {
    return 3 * std::sin(0.4 * frame * drawing::uniform(key) + 7 * drawing::uniform(frame / 5 * 6 + key));
  };
  Affine pose{.origin = {wave(0), wave(1), wave(2)}};
  for (int axis = 0; axis < 3; ++axis) {
    const double angle = wave(3 + axis) * std::numbers::pi / 180;
    const int first = (axis + 1) % 3;
    const int second = (axis + 2) % 3;
    Affine turn;
    turn.axes.at(first) = Affine().axes.at(first) * std::cos(angle) + Affine().axes.at(second) * std::sin(angle);
    turn.axes.at(second) = cross(turn.axes.at(axis), turn.axes.at(first));
    pose = pose * turn;
  }
  return pose;
}

}  // namespace

Phantom heart_phantom(int frames, Vec3 spacing_mm) {
  const Voxel count = nearest_voxel({120 / spacing_mm.x, 120 / spacing_mm.y, 60 / spacing_mm.z});
  const Extent size{count.x, count.y, count.z};
  const Geometry geometry = Geometry::patient(spacing_mm, {-60, -60, 0});
  Phantom heart{Image(SampleType::int16, size, geometry, 1, frames),
                Image(SampleType::uint8, size, geometry, 1, frames)};
  const auto values = heart.image.writable<std::int16_t>();
  const auto truth = heart.truth.writable<std::uint8_t>();
  parallel_each(std::ssize(values), 4096, [&](std::int64_t i) {
    const auto frame = static_cast<int>(i / size.count());
    const double squeeze = std::pow(std::sin(std::numbers::pi * frame / frames), 2);
    const Vec3 place = geometry.to_world(centre_of(size.voxel(i % size.count())));
    const double cavity = heart_cavity * (1 - place.z * place.z / 8000);
    const Vec3 point = at_diastole(place - Vec3{2, -3, 0} * squeeze, 1 - 0.3 * squeeze, cavity);
    const double from_cavity = std::hypot(point.x, point.y) - cavity;
    const double around = 330 + 150 * std::sin(point.x / 6 + point.z / 20) * std::sin(point.y / 8);
    const double heart_value = std::lerp(150, 700, drawing::coverage(from_cavity, spacing_mm.x));
    const double value = std::lerp(around, heart_value, drawing::coverage(from_cavity - heart_wall, spacing_mm.x));
    values[i] = static_cast<std::int16_t>(value + 20 * drawing::normal(i));
    truth[i] = from_cavity < 0 ? 1 : from_cavity < heart_wall ? 2 : 0;
  });
  heart.image.metadata().modality = "MR";
  heart.image.metadata().frame_ms = 900.0 / frames;
  inherit_times(heart.truth, heart.image);
  return heart;
}

MovingHead moving_head(int frames, double spacing_mm) {
  const Image fine = head_phantom(spacing_mm / 2).image;
  const Image grid = head_phantom(spacing_mm).image;
  const Affine& to_world = grid.geometry().to_world;
  MovingHead head;
  std::vector<Image> all;
  for (int frame = 0; frame < frames; ++frame) {
    head.poses.push_back(wandering_pose(frame));
    const Affine to_rest = head.poses.back().inverse() * to_world;
    all.push_back(resampled(fine, grid, [&](Voxel at) { return to_rest(centre_of(at)); }, Interpolation::linear));
    for (std::uint64_t key = frame * grid.size().count(); float& value : all.back().writable<float>()) {
      value = (has_value(value) ? value : 0) * static_cast<float>(1 + 0.02 * drawing::normal(key));
      ++key;
    }
  }
  head.series = as_frames(all);
  head.series.metadata().frame_ms = 2000;
  return head;
}

}  // namespace tessera
