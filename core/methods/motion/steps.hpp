// Motion correction from the choice of the reference to the resampled series, written once for either device.
#pragma once

#include <climits>

#include "core/base/error.hpp"
#include "core/base/hash.hpp"
#include "core/compute/quantiles.hpp"
#include "core/cpu/parallel.hpp"
#include "core/methods/motion/fit.hpp"
#include "core/methods/motion/resampling.hpp"

namespace tessera::motion {

/// The same voxels of each frame, a row for each.
template <class Loops>
std::vector<float> sampled_voxels(Loops& loops, SeriesView series, std::int64_t voxels, int frames) {
  const int count = static_cast<int>(std::min<std::int64_t>(voxels, 8192));
  const std::int64_t step = voxels / count;
  const auto values = compute::generate<float>(loops, {count, frames}, [=] TESSERA_BODY(Voxel at) {
    return series.grey(at.y, at.x * voxels / count + static_cast<std::int64_t>(scramble(at.x) % step));
  });
  return compute::read_back<float>(loops, values);
}

/// What counts as 0 and 1 among some of the reference's values.
inline Interval range_of_reference(std::vector<float> values) {
  std::erase_if(values, std::not_fn(has_value));
  for (const int one_in : {100, INT_MAX}) {
    if (values.empty()) break;
    if (const auto [low, high] = compute::trimmed_range(values, one_in); high > low) return {low, high};
  }
  throw Error("the reference frame is blank, so there is nothing to align to");
}

/// The reference's probes at one resolution, on the device.
template <class Loops>
struct Level {
  Grid grid;
  compute::Volume<Loops, Probe> probes;
  compute::Volume<Loops, ProbeRun> runs;
  double weight = 0;
};

template <class Loops>
std::vector<Level<Loops>> levels_of(Loops& loops, const Image& image, compute::VolumeView<float> reference,
                                    Vec3& centre) {
  const std::vector<Grid> grids = grids_for(image);
  std::vector<float> full = compute::read_back<float>(loops, reference);
  centre = centre_of_body({full.data(), image.size()}, grids.back());
  std::vector<Level<Loops>> levels;
  for (const Grid& grid : grids) {
    const bool finest = &grid == &grids.back();
    std::vector<float> coarse;
    if (!finest) coarse = compute::read_back<float>(loops, shrunk_frames(loops, reference, image.size(), grid));
    const Probes probes = probes_of({finest ? full.data() : coarse.data(), grid.size}, grid, centre, finest);
    if (probes.points.size() < 50) {
      if (finest) throw Error("the reference frame shows too little to align to");
      continue;
    }
    levels.push_back({grid, compute::copy_of(loops, probes.points), compute::copy_of(loops, probes.runs)});
    for (const Probe& probe : probes.points) levels.back().weight += probe.weight;
  }
  return levels;
}

/// For each trial, its sums by bin. They are added in one order on every device.
template <class Loops>
std::vector<Sums> sums_by_bin(Loops& loops, const Level<Loops>& level, float* frames,
                              const std::vector<Trial>& on_host) {
  const auto all_trials = compute::copy_of(loops, on_host);
  const Trial* trials = all_trials.data;
  const Probe* probes = level.probes.data;
  const compute::VolumeView<ProbeRun> runs = level.runs;
  const Extent size = level.grid.size;
  const int count = all_trials.size.x;
  const compute::Volume<Loops, Sums> all_parts({runs.size.x, count});
  Sums* const parts = all_parts.data;
  // A short row for each few runs lets the host's threads share even one frame.
  constexpr int in_row = 32;
  const int all = runs.size.x * count;
  loops.each(
      {in_row, ceil_div(all, in_row)},
      [=] TESSERA_BODY(Voxel at) {
        const int part = at.y * in_row + at.x;
        if (part >= all) return;
        const Trial& trial = trials[part / runs.size.x];
        parts[part] = sums_of(probes, runs.data[part % runs.size.x], trial, frame_in(frames, size, trial.frame));
      },
      256);
  const auto totals = compute::generate<float>(loops, {floats_in_sums, bins, count}, [=] TESSERA_BODY(Voxel at) {
    float sum = 0;
    for (int run = 0; run < runs.size.x; ++run) {
      if (runs.data[run].bin == at.y) sum += reinterpret_cast<const float*>(parts + at.z * runs.size.x + run)[at.x];
    }
    return sum;
  });
  std::vector<Sums> sums(std::size_t{bins} * count);
  loops.read(totals.data, sums.data(), sums.size() * sizeof(Sums));
  return sums;
}

/// Takes steps for the frames of a batch until each has settled. `reference` counts within the batch.
template <class Loops>
void align_at_level(Loops& loops, const Level<Loops>& level, bool finest, float* frames, int reference,
                    std::span<Fit> fits) {
  for (int frame = 0; frame < std::ssize(fits); ++frame) {
    if (frame != reference) fits[frame].start(level.grid, level.weight, finest);
  }
  while (true) {
    std::vector<Trial> trials;
    for (int frame = 0; frame < std::ssize(fits); ++frame) {
      if (fits[frame].wants_pass()) trials.push_back(fits[frame].trial(frame));
    }
    if (trials.empty()) return;
    const std::vector<Sums> sums = sums_by_bin(loops, level, frames, trials);
    parallel_each(std::ssize(trials), 16,
                  [&](std::int64_t i) { fits[trials[i].frame].take(std::span(sums).subspan(i * bins, bins)); });
  }
}

template <class Loops>
Corrected correct_on(const Image& image, const Params& params, Context& context) {
  Loops loops(context);
  const Extent size = image.size();
  const int frames = image.frames();
  // The host takes as many frames as stay in its caches.
  const std::int64_t voxels_at_once = Loops::on_host ? threads_in_use() << 18 : 1 << 26;
  const int at_once =
      static_cast<int>(std::clamp<std::int64_t>(voxels_at_once / size.count(), 1, std::min(frames, 1024)));
  const std::int64_t result_bytes = params.resample ? 4 * image.sample_count() : 0;
  loops.require(8 * size.count() * (at_once + 1) + (Loops::on_host ? 0 : result_bytes), stored_bytes(image),
                result_bytes);
  const SeriesView series = SeriesView::of(image, loops.upload(image));
  const std::vector<float> sampled = sampled_voxels(loops, series, size.count(), frames);
  Corrected corrected;
  corrected.reference = params.reference ? *params.reference : best_reference(sampled, frames);
  const auto own = std::span(sampled).subspan(corrected.reference * (sampled.size() / frames), sampled.size() / frames);
  const Interval range = range_of_reference({own.begin(), own.end()});
  const auto levels =
      levels_of(loops, image, scaled_frames(loops, series, size, {corrected.reference, 1}, range), corrected.centre);

  std::vector<Batch> batches;
  for (int first = 0; first < frames; first += at_once) batches.push_back({first, std::min(at_once, frames - first)});
  std::vector<Fit> fits(frames, Fit(corrected.centre));
  for (const Batch batch : batches) {
    context.report("Aligning", 0.6 * batch.first / frames);
    const auto full = scaled_frames(loops, series, size, batch, range);
    for (const Level<Loops>& level : levels) {
      const bool finest = &level == &levels.back();
      const auto coarse = finest ? compute::Volume<Loops, float>() : shrunk_frames(loops, full, size, level.grid);
      align_at_level(loops, level, finest, finest ? full.data : coarse.data, corrected.reference - batch.first,
                     std::span(fits).subspan(batch.first, batch.count));
    }
  }
  std::vector<FloatAffine> maps;
  for (const Fit& fit : fits) {
    corrected.frames.push_back(fit.motion());
    maps.push_back(between_indices(fit.motion().map, image.geometry().to_world));
  }
  if (!params.resample) return corrected;

  const auto on_device = compute::copy_of(loops, maps);
  corrected.series = Image::deferred(SampleType::float32, size, image.geometry(), image.channels(), frames);
  loops.fill(corrected.series, [&](std::byte* to) {
    for (const Batch batch : batches) {
      context.report("Resampling", 0.6 + 0.4 * batch.first / frames);
      resample_frames(loops, series, size, batch, on_device.data, reinterpret_cast<float*>(to));
    }
  });
  return corrected;
}

}  // namespace tessera::motion
