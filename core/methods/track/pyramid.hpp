// A cine made ready for optical flow, written once for either device.
#pragma once

#include <climits>

#include "core/base/error.hpp"
#include "core/compute/quantiles.hpp"
#include "core/compute/reductions.hpp"
#include "core/image/series_view.hpp"
#include "core/methods/track/flow.hpp"
#include "core/methods/track/track.hpp"

namespace tessera::track {

/// The means of the cine's voxels in those of the coarse lattice.
template <class Loops>
Stack<Loops> shrunk_frames(Loops& loops, const Image& image, const Lattice lattice) {
  const SeriesView cine = SeriesView::of(image, loops.upload(image));
  Stack<Loops> all(lattice.coarse(), image.frames(), lattice.through_plane);
  const StackView frames = all;
  const Extent cell{lattice.shrink.x, lattice.shrink.y, lattice.shrink.z};
  loops.each(
      frames.tall(),
      [=] TESSERA_BODY(Voxel tall) {
        int frame = 0;
        const Voxel at = frames.split(tall, frame);
        float sum = 0;
        float count = 0;
        for (Voxel own{0, 0, at.z * cell.z}; own.z < (at.z + 1) * cell.z; ++own.z) {
          for (own.y = at.y * cell.y; own.y < (at.y + 1) * cell.y; ++own.y) {
            for (own.x = at.x * cell.x; own.x < (at.x + 1) * cell.x; ++own.x) {
              const float value = lattice.size.contains(own) ? cine.grey(frame, lattice.stored_offset(own)) : no_value;
              sum += has_value(value) ? value : 0;
              count += has_value(value) ? 1 : 0;
            }
          }
        }
        frames.at(frame, at) = count > 0 ? sum / count : no_value;
      },
      static_cast<int>(cell.count()));
  return all;
}

/// From the first percentile to the last. Throws Error if there is no contrast.
template <class Loops>
Interval usual_range(Loops& loops, StackView frames) {
  const Extent tall = frames.tall();
  const int step = 1 + static_cast<int>(std::sqrt(static_cast<double>(tall.count()) / 50'000));
  const auto some = compute::generate<float>(
      loops, {ceil_div(tall.x, step), ceil_div(tall.y, step), tall.z},
      [=] TESSERA_BODY(Voxel at) { return frames.data[tall.offset({at.x * step, at.y * step, at.z})]; });
  std::vector<float> values = compute::read_back<float>(loops, some);
  std::erase_if(values, std::not_fn(has_value));
  if (values.empty()) throw Error("the cine has no data around the labels");
  for (const int one_in : {100, INT_MAX}) {
    if (const auto [low, high] = compute::trimmed_range(values, one_in); high > low) return {low, high};
  }
  throw Error("the cine is blank around the labels, so there is nothing to follow");
}

/// From fine to coarse, with values from 0 to about 1.
template <class Loops>
std::vector<Level<Loops>> pyramid_of(Loops& loops, const Image& cine, const Lattice& lattice) {
  const auto side = [&](int axis) {
    return static_cast<float>(lattice.spacing[axis] * lattice.shrink[axis] / (lattice.spacing.x * lattice.shrink.x));
  };
  const Float3 sides{1, side(1), side(2)};
  const Stack<Loops> all_raw = shrunk_frames(loops, cine, lattice);
  const compute::VolumeView<float> raw = all_raw.volume;
  const Interval range = usual_range(loops, all_raw);
  const auto low = static_cast<float>(range.low);
  const auto scale = static_cast<float>(1 / (range.high - range.low));
  loops.each(raw.size, [=] TESSERA_BODY(Voxel at) {
    raw[at] = has_value(raw[at]) ? smaller(larger((raw[at] - low) * scale, 0), 1.2F) : 0;
  });
  std::vector<Level<Loops>> levels;
  // The mean over a cell has done most of the blurring that noise calls for.
  levels.push_back({blurred(loops, all_raw, lattice.shrink.x > 1 ? 0.45 : 0.8, sides), sides});
  const compute::VolumeView<float> smooth{levels[0].frames.data, raw.size};
  // A gamma of 1.5 lets bright blood, or in echo the bright wall, count for more than the dark noise around it.
  loops.each(raw.size, [=] TESSERA_BODY(Voxel at) { smooth[at] *= sqrtf(smooth[at]); });
  while (levels.size() < 3 && std::min(levels.back().frames.size.x, levels.back().frames.size.y) >= 16)
    levels.push_back(halved(loops, levels.back()));
  return levels;
}

/// Whether the last frame is about as like the first as any two neighbours are.
template <class Loops>
bool is_cyclic(Loops& loops, StackView frames) {
  if (frames.count < 6) return false;
  const auto all_totals = compute::zeros<std::int64_t>(loops, {frames.count});
  std::int64_t* const totals = all_totals.data;
  loops.each_row(frames.tall(), [=] TESSERA_BODY(Voxel tall) {
    int frame = 0;
    float sum = 0;
    for (Voxel at = frames.split(tall, frame); at.x < frames.size.x; ++at.x) {
      const float difference = frames.at(frame, at) - frames.at((frame + 1) % frames.count, at);
      sum += difference * difference;
    }
    atomic_add(totals[frame], compute::as_amount(sum));
  });
  const compute::Counts squares = compute::read_back<std::int64_t>(loops, all_totals);
  return 4 * squares.back() <= 5 * *std::max_element(squares.begin(), squares.end() - 1);
}

}  // namespace tessera::track
