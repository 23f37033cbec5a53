#include "tests/bench/inputs.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/cpu/parallel.hpp"
#include "core/image/resample.hpp"
#include "core/labels/runs.hpp"
#include "core/samples/drawing.hpp"

namespace tessera::bench {

Image mirrored_to(const Image& image, Extent size, Voxel corner, std::optional<Extent> part) {
  Image result(image.type(), size, image.geometry(), image.channels());
  const Extent period = part.value_or(image.size());
  const std::int64_t bytes = std::int64_t{sample_size(image.type())} * image.channels();
  std::byte* to = result.writable_bytes().data();
  const std::byte* from = image.bytes().data();
  parallel_for(size.count(), 1 << 16, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t i = begin; i < end; ++i) {
      Voxel at = size.voxel(i);
      for (int axis = 0; axis < 3; ++axis) {
        const int phase = at[axis] % (2 * period[axis]);
        at[axis] = corner[axis] + std::min(phase, 2 * period[axis] - 1 - phase);
      }
      std::memcpy(to + i * bytes, from + image.size().offset(at) * bytes, bytes);
    }
  });
  return result;
}

Image repeated_to(const Image& scene, Extent size) {
  Image result(scene.type(), size, scene.geometry(), scene.channels());
  const std::size_t pixel = std::size_t{1} * sample_size(scene.type()) * scene.channels();
  std::byte* to = result.writable_bytes().data();
  parallel_each(size.y, 64, [&](std::int64_t y) {
    const std::byte* row = &scene.bytes()[y % scene.size().y * scene.size().x * pixel];
    for (int x = 0; x < size.x; x += scene.size().x)
      std::memcpy(to + (y * size.x + x) * pixel, row, std::min(scene.size().x, size.x - x) * pixel);
  });
  return result;
}

Image resampled(const Image& image, Extent size) {
  Geometry geometry = image.geometry();
  for (int axis = 0; axis < 3; ++axis)
    geometry.to_world.axes[axis] = geometry.to_world.axes[axis] * (1.0 * image.size()[axis] / size[axis]);
  Image still(SampleType::float32, size, geometry, 3);
  std::ranges::fill(still.writable<float>(), 0);
  return displaced(image, still, Interpolation::linear);
}

Extent tenfold(Extent size) {
  for (int axis = 0; axis < 3; ++axis) size[axis] = static_cast<int>(std::lround(std::cbrt(10) * size[axis]));
  return size;
}

Image large_ct(const Image& small) {
  const Extent from = small.size();
  const Extent size{512, 512, 289};
  const Vec3 step{(from.x - 1.001) / (size.x - 1), (from.y - 1.001) / (size.y - 1), (from.z - 1.001) / (size.z - 1)};
  const Vec3 spacing = small.geometry().spacing();
  Image large(SampleType::int16, size, Geometry::patient({spacing.x * step.x, spacing.y * step.y, spacing.z * step.z}));
  const auto values = large.writable<std::int16_t>();
  const SampleView view = small.view();
  parallel_for(size.count(), 1 << 16, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t i = begin; i < end; ++i) {
      const Voxel at = size.voxel(i);
      double value = 15 * drawing::normal(i);
      for (int corner = 0; corner < 8; ++corner) {
        Voxel near;
        double weight = 1;
        for (int axis = 0; axis < 3; ++axis) {
          near[axis] = static_cast<int>(at[axis] * step[axis]) + (corner >> axis & 1);
          weight *= 1 - std::abs(at[axis] * step[axis] - near[axis]);
        }
        value += weight * view.at(from.offset(near));
      }
      values[i] = static_cast<std::int16_t>(std::lround(value));
    }
  });
  return large;
}

Image on_large_ct(Image small, const Image& large) {
  small.set_geometry(Geometry::patient(small.geometry().spacing()));
  Image labels = Image::zeros(SampleType::uint16, large.size(), large.geometry());
  paint_runs(labels, runs_of(as_labels(on_grid_of(large, small))));
  return labels;
}

Arguments white_matter_seeds() {
  std::vector<Seed> seeds;
  for (const Voxel at :
       {Voxel{109, 97, 145}, {163, 113, 137}, {152, 113, 155}, {101, 97, 136}, {161, 112, 117}, {167, 94, 105}})
    seeds.push_back({at, {}, {}});
  return {{"seed", seeds}, {"range", Interval{100, 125}}};
}

}  // namespace tessera::bench
