#include "core/image/resample.hpp"

#include <algorithm>
#include <cstring>
#include "core/cpu/parallel.hpp"

namespace tessera {
namespace {

/// Beyond the edge it gives the edge's value. Voxels with no value count as 0.
double interpolated(const SampleView& view, Extent size, Vec3 index, int channel) {
  double sum = 0;
  for (int corner = 0; corner < 8; ++corner) {
    Voxel at;
    double weight = 1;
    for (int axis = 0; axis < 3; ++axis) {
      const double place = std::clamp(index[axis], 0.0, size[axis] - 1.0);
      at[axis] = static_cast<int>(place) + (corner >> axis & 1);
      weight *= 1 - std::abs(place - at[axis]);
    }
    if (weight <= 0) continue;
    if (const float value = view.at(size.offset(at), channel); has_value(value)) sum += weight * value;
  }
  return sum;
}

}  // namespace

Image on_grid_of(const Image& target, const Image& source) {
  if (same_grid(target, source) && source.channels() == 1) return source.frame(0);
  const Extent size = target.size();
  const Affine to_source = source.geometry().to_world.inverse() * target.geometry().to_world;
  Image result(source.type(), size, target.geometry());
  with_sample_type(source.type(), [&]<class T>(T) {
    const auto from = source.samples<T>();
    const auto to = result.writable<T>();
    parallel_for(size.rows(), rows_per_piece(size.x), [&](std::int64_t begin, std::int64_t end) {
      for (std::int64_t row = begin; row < end; ++row) {
        for (Voxel at = size.row_start(row); at.x < size.x; ++at.x) {
          const Voxel nearest = nearest_voxel(to_source(centre_of(at)));
          const bool inside = source.size().contains(nearest);
          to[size.offset(at)] = inside ? from[source.size().offset(nearest) * source.channels()] : T{};
        }
      }
    });
  });
  return result;
}

Vec3 vector_at(const Image& displacement, Vec3 index) {
  Vec3 vector;
  for (int axis = 0; axis < std::min(displacement.channels(), 3); ++axis)
    vector[axis] = interpolated(displacement.view(), displacement.size(), index, axis);
  return vector;
}

Image displaced(const Image& source, const Image& displacement, Interpolation interpolation) {
  const Extent size = displacement.size();
  const Affine to_source = source.geometry().to_world.inverse();
  const bool nearest = interpolation == Interpolation::nearest;
  const int channels = source.channels();
  Image result(nearest ? source.type() : SampleType::float32, size, displacement.geometry(), channels);
  result.metadata().colour = source.metadata().colour;
  const std::int64_t bytes = std::int64_t{channels} * sample_size(result.type());
  std::byte* to = result.writable_bytes().data();
  const SampleView view = source.view(), vectors = displacement.view();
  parallel_for(size.count(), 65536, [&](std::int64_t begin, std::int64_t end) {
    std::memset(to + begin * bytes, 0, (end - begin) * bytes);
    for (std::int64_t i = begin; i < end; ++i) {
      Vec3 point = displacement.geometry().to_world(centre_of(size.voxel(i)));
      for (int axis = 0; axis < std::min(vectors.channels, 3); ++axis) point[axis] += vectors.at(i, axis);
      Vec3 index = to_source(point);
      if (size.z == 1 && source.size().z == 1) index.z = 0;
      if (!source.size().contains(nearest_voxel(index))) continue;
      if (nearest)
        std::memcpy(to + i * bytes, &source.bytes()[source.size().offset(nearest_voxel(index)) * bytes], bytes);
      for (int channel = 0; channel < channels && !nearest; ++channel) {
        reinterpret_cast<float*>(to)[i * channels + channel] =
            static_cast<float>(interpolated(view, source.size(), index, channel));
      }
    }
  });
  return result;
}

}  // namespace tessera
