#include "core/methods/soundspeed/soundspeed.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/methods/soundspeed/doubts.hpp"
#include "core/methods/soundspeed/texture.hpp"

namespace tessera::soundspeed {
namespace {

/// The standard error, in m/s, that all parts of a region have in common. It was found on simulations.
double shared_error(Criterion criterion) { return criterion == Criterion::texture ? 2 : 1; }

void check_speeds(const std::vector<double>& speeds) {
  const auto ordered = [&](auto breaks) { return std::ranges::adjacent_find(speeds, breaks) == speeds.end(); };
  if (speeds.size() < 3 || !(ordered(std::greater_equal()) || ordered(std::less_equal())))
    throw UsageError("give three or more speeds, in order");
}

/// Measures the texture of the frames that the back end holds, and finds the top of the score. `parts` are the scores
/// of the region's parts, unless the criterion is texture.
std::vector<Texture> judge_frames(Result& result, std::vector<Mean> parts, const Params& params, Backend& backend) {
  const Windows windows = windows_for(params);
  const std::vector<Texture> groups = backend.textures(windows);
  std::vector<Texture> frames = whole_frames(groups, windows);
  add_features(result, frames, windows);
  if (result.criterion == Criterion::texture) parts = texture_scores(result, groups, windows, params.weights);
  result.frames.metadata().frame_speeds = params.speeds;
  result.score = total_of(parts).scores();
  result.best_frame = static_cast<int>(std::ranges::max_element(result.score) - result.score.begin());
  result.speed = peak_of(params.speeds, result.score);
  result.interval = peak_interval(params.speeds, parts, shared_error(result.criterion));
  return frames;
}

Criterion coherence_for(const Sweep& sweep, const Recording& recording) {
  // In speckle the weighted factor is about twice the plain one; far more means that bright targets fill the region.
  const bool targets = std::ranges::max(sweep.coherence) > 3.5 * std::ranges::max(sweep.plain_coherence);
  // Beside their focus, beams are wide, and the plain factor counts those places as much as the narrow ones.
  const bool focused = focal_depth(recording) > 0;
  return targets || focused || !is_compounded(recording) ? Criterion::coherence : Criterion::plain_coherence;
}

/// The region's speed in one frame, with the pictures, which the back end keeps too.
Result judge_region(const Recording& recording, int frame, const Params& params, Backend& backend) {
  Sweep sweep = beamform(recording, frame, params.speeds, params.focusing, params.region, backend);
  Result result;
  result.criterion = params.criterion == Criterion::automatic ? coherence_for(sweep, recording) : params.criterion;
  result.frames = std::move(sweep.frames);
  result.coherence = sweep.coherence;
  judge_frames(result, sweep.parts.means(result.criterion == Criterion::coherence), params, backend);
  return result;
}

/// Measures the profile in the frames that the back end has formed, and explains it.
void add_profile(Result& result, const Recording& recording, const Params& params, Backend& backend) {
  const Scan scan = scan_of(recording);
  const Tiling tiling = profile_tiling(scan, tiling_of(scan, params.region).box, params.whole_depth);
  const bool weighted = result.criterion == Criterion::coherence;
  result.profile = profile_of(scan, {tiling, backend.measure(tiling)}, params.speeds, weighted);
  result.layering = explain(result.profile, params.layers > 0 ? params.layers : 2);
}

/// Coherence needs no pictures, so only the region is formed.
std::vector<Moment> follow_coherence(const Recording& recording, const Params& params, Context& context,
                                     BackendFactory backend) {
  const Scan scan = scan_of(recording);
  const Tiling tiling = tiling_of(scan, params.region);
  Plan plan = plan_for(recording, scan, params.speeds, params.focusing);
  plan.beamformer.part = tiling.box;
  std::vector<Moment> moments;
  for (int frame = 0; frame < recording.samples.frames(); ++frame) {
    context.report("Following the frames", 1.0 * frame / recording.samples.frames());
    const auto device = backend(context);
    device->form(recording.samples.frame(frame), plan);
    const std::vector<Mean> parts =
        Tiles{tiling, device->measure(tiling)}.means(params.criterion == Criterion::coherence);
    moments.push_back({peak_of(params.speeds, total_of(parts).scores()),
                       peak_interval(params.speeds, parts, shared_error(params.criterion))});
  }
  return moments;
}

}  // namespace

bool is_compounded(const Recording& recording) {
  if (recording.waves.at(0).front == Wave::Front::focused) return true;
  const Scan scan = scan_of(recording);
  const double depth = scan.column * scan.fan().range(scan.rows / 2);
  // The direction in which a wave passes the middle of the picture.
  const auto direction = [&](const Wave& wave) {
    const Point source = probe::source_of(wave);
    return wave.front == Wave::Front::plane ? wave.angle : std::atan2(-source.x, depth - source.z);
  };
  const auto [left, right] = std::ranges::minmax(recording.waves, {}, direction);
  return direction(right) - direction(left) >= 0.1;
}

Result estimate(const Recording& recording, const Params& params, Context& context, BackendFactory backend) {
  check_speeds(params.speeds);
  const auto device = backend(context);
  context.report("Beamforming", 0);
  Result result = judge_region(recording, 0, params, *device);
  if (is_compounded(recording)) add_profile(result, recording, params, *device);
  result.doubt = qc_of_waves(result, params, recording);
  if (result.doubt.empty()) result.doubt = qc_of_curve(result);
  if (result.doubt.empty()) result.doubt = qc_of_medium(result, params, recording);
  if (result.doubt.empty()) result.doubt = qc_of_parts(result);
  return result;
}

std::vector<Moment> follow(const Recording& recording, const Params& params, Context& context, BackendFactory backend) {
  check_speeds(params.speeds);
  if (params.criterion != Criterion::texture) return follow_coherence(recording, params, context, backend);
  std::vector<Moment> moments;
  for (int frame = 0; frame < recording.samples.frames(); ++frame) {
    context.report("Following the frames", 1.0 * frame / recording.samples.frames());
    const Result result = judge_region(recording, frame, params, *backend(context));
    moments.push_back({result.speed, result.interval});
  }
  return moments;
}

Result estimate(const Image& image, const Params& params, Context& context, BackendFactory backend) {
  if (std::ssize(params.speeds) != image.frames())
    throw Error(text("there are {} frames but {} speeds", image.frames(), params.speeds.size()));
  check_speeds(params.speeds);
  if (params.criterion == Criterion::coherence || params.criterion == Criterion::plain_coherence)
    throw Error("coherence needs channel data, and these are frames");
  if (params.layers > 0) throw Error("layers need channel data, and these are frames");
  const auto device = backend(context);

  Result result;
  result.frames = as_grey_levels(image);
  device->use_frames(result.frames);
  const std::vector<Texture> textures = judge_frames(result, {}, params, *device);
  result.doubt = qc_of_frames(result.frames, textures);
  if (result.doubt.empty()) result.doubt = qc_of_curve(result);
  return result;
}

}  // namespace tessera::soundspeed
