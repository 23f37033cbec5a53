// Frames as floats at the resolutions that they are aligned at, and resampled afterwards, written once for either
// device.
#pragma once

#include "core/compute/convolution.hpp"
#include "core/image/series_view.hpp"
#include "core/methods/motion/probes.hpp"

namespace tessera::motion {

/// Frames that are worked on together.
struct Batch {
  int first = 0, count = 0;
};

/// One of some frames that follow one another along z.
TESSERA_HD registration::Volume frame_in(float* frames, Extent size, int index) {
  return {frames + index * size.count(), size};
}

/// The grey values of a batch on the series' own grid, with `range` as 0 to 1.
template <class Loops>
compute::Volume<Loops, float> scaled_frames(Loops& loops, SeriesView series, Extent size, Batch batch, Interval range) {
  const auto low = static_cast<float>(range.low);
  const auto scale = static_cast<float>(1 / (range.high - range.low));
  return compute::generate<float>(loops, {size.x, size.y * size.z, batch.count}, [=] TESSERA_BODY(Voxel at) {
    return (series.grey(batch.first + at.z, at.x + std::int64_t{size.x} * at.y) - low) * scale;
  });
}

/// Such frames on a coarser grid, blurred. No data counts as background there.
template <class Loops>
compute::Volume<Loops, float> shrunk_frames(Loops& loops, compute::VolumeView<float> frames, Extent full,
                                            const Grid& grid) {
  const Extent size = grid.size;
  const Extent cell{grid.shrink.x, grid.shrink.y, grid.shrink.z};
  const int count = frames.size.z;
  auto all = compute::generate<float>(loops, {size.x, size.y, size.z * count}, [=] TESSERA_BODY(Voxel at) {
    const registration::Volume frame = frame_in(frames.data, full, at.z / size.z);
    float sum = 0;
    for (int z = 0; z < cell.z; ++z) {
      for (int y = 0; y < cell.y; ++y) {
        const float* row = &frame[{at.x * cell.x, at.y * cell.y + y, at.z % size.z * cell.z + z}];
        for (int x = 0; x < cell.x; ++x) sum += has_value(row[x]) ? row[x] : 0;
      }
    }
    return sum / static_cast<float>(cell.count());
  });
  const std::array<Extent, 3> shapes{all.size, all.size, Extent{size.x * size.y, size.z, count}};
  for (int axis = 0; axis < 3; ++axis) {
    all = compute::filter_axis(loops, {all.data, shapes.at(axis)}, std::min(axis, 1), compute::AxisFilter::convolution,
                               compute::half_gaussian<float>(0.8));
  }
  return all;
}

/// The four voxels along one axis that a cubic interpolation reads, and their weights.
struct CubicTaps {
  int offsets[4];
  float weights[4];

  TESSERA_HD CubicTaps(float index, int count, int stride) {
    const float place = smaller(larger(index, 0), static_cast<float>(count - 1));
    const int whole = static_cast<int>(place);
    const float t = place - static_cast<float>(whole);
    weights[0] = -t * (1 - t) * (1 - t) / 2;
    weights[1] = 1 + t * t * (1.5F * t - 2.5F);
    weights[2] = t * (0.5F + t * (2 - 1.5F * t));
    weights[3] = t * t * (t - 1) / 2;
    offsets[0] = (whole > 0 ? whole - 1 : 0) * stride;
    for (int tap = 1; tap < 4; ++tap) offsets[tap] = (whole + tap - 1 < count ? whole + tap - 1 : count - 1) * stride;
  }
  TESSERA_HD int nearest() const { return weights[1] >= weights[2] ? offsets[1] : offsets[2]; }
};

/// Beside a voxel with no data it gives the nearest one's value.
TESSERA_HD float cubic_sample(registration::Volume frame, Float3 index) {
  const CubicTaps x(index.x, frame.size.x, 1);
  const CubicTaps y(index.y, frame.size.y, frame.size.x);
  const CubicTaps z(index.z, frame.size.z, frame.size.x * frame.size.y);
  const bool is_inside = x.offsets[3] == x.offsets[0] + 3;
  float columns[4] = {};
  TESSERA_UNROLL
  for (int k = 0; k < 4; ++k) {
    TESSERA_UNROLL
    for (int j = 0; j < 4; ++j) {
      const float* row = frame.data + z.offsets[k] + y.offsets[j];
      const float weight = z.weights[k] * y.weights[j];
      // Four in a row are one vector on the host.
      if (is_inside) {
        for (int i = 0; i < 4; ++i) columns[i] += weight * row[x.offsets[0] + i];
      } else {
        for (int i = 0; i < 4; ++i) columns[i] += weight * row[x.offsets[i]];
      }
    }
  }
  const float sum =
      columns[0] * x.weights[0] + columns[1] * x.weights[1] + columns[2] * x.weights[2] + columns[3] * x.weights[3];
  return has_value(sum) ? sum : frame.data[x.nearest() + y.nearest() + z.nearest()];
}

/// Writes a batch of `result`, which has the shape of the series. `maps` are between indices, for all frames.
template <class Loops>
void resample_frames(Loops& loops, SeriesView series, Extent size, Batch batch, const FloatAffine* maps,
                     float* result) {
  const int channels = series.samples.channels;
  for (int channel = 0; channel < channels; ++channel) {
    const auto all_frames =
        compute::generate<float>(loops, {size.x, size.y * size.z, batch.count}, [=] TESSERA_BODY(Voxel at) {
          return series.at(batch.first + at.z, at.x + std::int64_t{size.x} * at.y, channel);
        });
    float* const frames = all_frames.data;
    loops.each(
        {size.x, size.y, size.z * batch.count},
        [=] TESSERA_BODY(Voxel tall) {
          const int index = tall.z / size.z;
          const int frame = batch.first + index;
          const Voxel at{tall.x, tall.y, tall.z - index * size.z};
          result[(frame * size.count() + size.offset(at)) * channels + channel] =
              cubic_sample(frame_in(frames, size, index), maps[frame](registration::position_of(at)));
        },
        16);
  }
}

}  // namespace tessera::motion
