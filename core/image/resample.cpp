#include "core/image/resample.hpp"

#include <algorithm>
#include <cstring>
#include "core/base/error.hpp"
#include "core/cpu/parallel.hpp"
#include "core/cpu/vectorised.hpp"
#include "core/image/provenance.hpp"
#include "core/image/uptake.hpp"

namespace tessera {
namespace {

/// Beyond the edge it gives the edge's value. Voxels with no value are left out, and the others count for more.
double interpolated(const SampleView& view, Extent size, Vec3 index, int channel) {
  double sum = 0;
  double weights = 0;
  for (int corner = 0; corner < 8; ++corner) {
    Voxel at;
    double weight = 1;
    for (int axis = 0; axis < 3; ++axis) {
      const double place = std::clamp(index[axis], 0.0, size[axis] - 1.0);
      at[axis] = static_cast<int>(place) + (corner >> axis & 1);
      weight *= 1 - std::abs(place - at[axis]);
    }
    if (weight <= 0) continue;
    const float value = view.at(size.offset(at), channel);
    if (!has_value(value)) continue;
    sum += weight * value;
    weights += weight;
  }
  return weights > 0 ? sum / weights : 0;
}

/// NaN if any of the voxels that it needs has no value.
double cubic(const SampleView& view, Extent size, Vec3 index, int channel) {
  std::array<std::array<double, 4>, 3> weights{};
  Voxel first;
  for (int axis = 0; axis < 3; ++axis) {
    const double place = std::clamp(index[axis], 0.0, size[axis] - 1.0);
    const double t = place - std::floor(place);
    first[axis] = static_cast<int>(place) - 1;
    weights[axis] = {-t * (1 - t) * (1 - t) / 2, 1 + t * t * (1.5 * t - 2.5), t * (0.5 + t * (2 - 1.5 * t)),
                     t * t * (t - 1) / 2};
  }
  const auto along = [&](int axis, int tap) { return std::clamp(first[axis] + tap, 0, size[axis] - 1); };
  double sum = 0;
  for (int row = 0; row < 16; ++row) {
    const double weight = weights[1][row % 4] * weights[2][row / 4];
    const std::int64_t start = size.offset({0, along(1, row % 4), along(2, row / 4)});
    for (int tap = 0; tap < 4 && weight != 0; ++tap)
      sum += weight * weights[0][tap] * view.at(start + along(0, tap), channel);
  }
  return sum;
}

/// Writes the samples of one voxel, read from one frame at a position between its voxels.
void read_at(const Image& frame, const SampleView& view, Vec3 index, Interpolation interpolation, std::byte* to) {
  const Extent size = frame.size();
  const Voxel nearest = nearest_voxel(index);
  const bool there = size.contains(nearest) && has_value(view.at(size.offset(nearest)));
  if (interpolation == Interpolation::nearest) {
    const std::size_t bytes = std::size_t{1} * frame.channels() * sample_size(frame.type());
    std::memset(to, 0, bytes);
    if (there) std::memcpy(to, static_cast<const std::byte*>(view.data) + size.offset(nearest) * bytes, bytes);
    return;
  }
  for (int channel = 0; channel < frame.channels(); ++channel) {
    double value = there && interpolation == Interpolation::cubic ? cubic(view, size, index, channel) : NAN;
    if (there && std::isnan(value)) value = interpolated(view, size, index, channel);
    reinterpret_cast<float*>(to)[channel] = static_cast<float>(value);
  }
}

/// For each voxel of a row, the offset of the nearest one in a grid of `size`, or -1 beyond that.
TESSERA_VECTORISED void nearest_offsets(const Affine to_source, const Vec3 shift, Voxel start, const Extent size,
                                        std::span<std::int64_t> offsets) {
  for (int x = 0; x < std::ssize(offsets); ++x) {
    const Voxel nearest = nearest_voxel(to_source(centre_of({x, start.y, start.z})) + shift);
    offsets[x] = size.contains(nearest) ? size.offset(nearest) : -1;
  }
}

/// A DICOM segmentation has a frame for each slice of its series that is not empty, and that frame covers that slice,
/// whatever their thickness and however the series was evened out. This gives the way from each slice of `target` to
/// its frame, in world units, or none if it has no frame. For all other images the way is zero.
std::vector<std::optional<Vec3>> ways_to_frames(const Image& target, const Image& source) {
  std::vector<std::optional<Vec3>> ways(target.size().z, Vec3());
  const Metadata& series = target.metadata();
  const Metadata& segmentation = source.metadata();
  if (!series.provenance || !segmentation.provenance || series.series_uid.empty() ||
      series.series_uid != segmentation.segmented_series)
    return ways;
  const Affine& to_world = target.geometry().to_world;
  const Vec3 normal = unit(cross(to_world.axes[0], to_world.axes[1]));
  const auto way_to_nearest = [&](const std::vector<SourceImage>& slices, Vec3 from) {
    const auto way = [&](const SourceImage& slice) { return dot(slice.position - from, normal); };
    return normal *
           way(*std::ranges::min_element(slices, {}, [&](const SourceImage& slice) { return std::abs(way(slice)); }));
  };
  const auto& slices = series.provenance->sources;
  const auto& frames = segmentation.provenance->sources;
  const double slack = 0.1 * target.geometry().spacing().z;
  const auto between_slices = [&](const SourceImage& frame) {
    return length(way_to_nearest(slices, frame.position)) > slack;
  };
  const bool parallel = std::abs(dot(unit(source.geometry().to_world.axes[0]), normal)) +
                            std::abs(dot(unit(source.geometry().to_world.axes[1]), normal)) <
                        0.01;
  if (slices.empty() || frames.empty() || !parallel || std::ranges::any_of(frames, between_slices)) return ways;
  for (int z = 0; z < target.size().z; ++z) {
    const Vec3 here = to_world({0, 0, 1.0 * z});
    const Vec3 way = way_to_nearest(slices, here);
    ways[z] = length(way_to_nearest(frames, here + way)) <= slack ? std::optional(way) : std::nullopt;
  }
  return ways;
}

}  // namespace

void require_one_system(const Geometry& a, const Geometry& b) {
  if (!a.crs.empty() && !b.crs.empty() && a.crs != b.crs)
    throw Error("the images are in different coordinate systems; reproject one first");
}

std::optional<Voxel> voxel_at(const Image& image, Vec3 world) {
  const Voxel at = nearest_voxel(image.geometry().to_world.inverse()(world));
  return image.size().contains(at) ? std::optional(at) : std::nullopt;
}

void inherit_values(Image& resampled, const Image& source) {
  Metadata& metadata = resampled.metadata();
  static_cast<Appearance&>(metadata) = source.metadata();
  static_cast<Bands&>(metadata) = source.metadata();
  metadata.modality = source.metadata().modality;
  metadata.scalings.clear();
  metadata.no_data.clear();
}

Image on_grid_of(const Image& target, const Image& source) {
  require_one_system(target.geometry(), source.geometry());
  if (same_grid(target, source) && source.channels() == 1 && !source.validity()) return source.frame(0);
  const Extent size = target.size();
  const Affine from_world = source.geometry().to_world.inverse();
  const Affine to_source = from_world * target.geometry().to_world;
  const std::vector<std::optional<Vec3>> ways = ways_to_frames(target, source);
  Image result(source.type(), size, target.geometry());
  with_sample_type(source.type(), [&]<class T>(T) {
    const auto from = source.samples<T>();
    const auto to = result.writable<T>();
    const std::uint8_t* valid = source.view().validity;
    const int channels = source.channels();
    parallel_for(size.rows(), rows_per_piece(size.x), [&](std::int64_t begin, std::int64_t end) {
      std::vector<std::int64_t> offsets(size.x);
      for (std::int64_t row = begin; row < end; ++row) {
        const std::optional<Vec3>& way = ways[size.row_start(row).z];
        if (way) {
          nearest_offsets(to_source, from_world.direction(*way), size.row_start(row), source.size(), offsets);
        } else {
          std::ranges::fill(offsets, -1);
        }
        std::ranges::transform(offsets, &to[row * size.x], [=](std::int64_t offset) {
          return offset >= 0 && (!valid || valid[offset] != 0) ? from[offset * channels] : T{};
        });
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

Image resampled(const Image& source, const Image& target, const std::function<Vec3(Voxel)>& place,
                Interpolation interpolation) {
  require_one_system(target.geometry(), source.geometry());
  const Extent size = target.size();
  const Affine to_source = source.geometry().to_world.inverse();
  const SampleType type = interpolation == Interpolation::nearest ? source.type() : SampleType::float32;
  Image result(type, size, target.geometry(), source.channels(), source.frames());
  inherit_values(result, source);
  if (source.frames() > 1) static_cast<Timeline&>(result.metadata()) = source.metadata();
  std::vector<std::pair<Image, SampleView>> frames;
  for (int i = 0; i < source.frames(); ++i) frames.emplace_back(source.frame(i), source.frame(i).view());
  const std::int64_t bytes = std::int64_t{source.channels()} * sample_size(type);
  std::byte* to = result.writable_bytes().data();
  parallel_each(size.rows(), rows_per_piece(4L * size.x), [&](std::int64_t row) {
    for (Voxel at = size.row_start(row); at.x < size.x; ++at.x) {
      Vec3 index = to_source(place(at));
      if (size.z == 1 && source.size().z == 1) index.z = 0;
      for (std::int64_t offset = size.offset(at); const auto& [frame, view] : frames) {
        read_at(frame, view, index, interpolation, to + offset * bytes);
        offset += size.count();
      }
    }
  });
  return result;
}

Image values_on(const Image& target, const Image& source) {
  if (same_grid(target, source)) return source;
  // Interpolating at the voxel's centre, unlike Interpolation::nearest, gives no data where the source ends.
  const bool nearest = is_pet(source);
  const Affine& to_world = source.geometry().to_world;
  const Affine to_index = to_world.inverse();
  const auto place = [&](Voxel at) {
    const Vec3 world = target.geometry().to_world(centre_of(at));
    return nearest ? to_world(centre_of(nearest_voxel(to_index(world)))) : world;
  };
  return resampled(source, target, place, Interpolation::linear);
}

Image displaced(const Image& source, const Image& displacement, Interpolation interpolation) {
  const auto place = [&, vectors = displacement.view()](Voxel at) {
    Vec3 point = displacement.geometry().to_world(centre_of(at));
    for (int axis = 0; axis < std::min(vectors.channels, 3); ++axis)
      point[axis] += vectors.at(displacement.size().offset(at), axis);
    return point;
  };
  return resampled(source.frame(0), displacement, place, interpolation);
}

}  // namespace tessera
