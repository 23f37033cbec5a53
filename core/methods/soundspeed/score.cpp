#include "core/methods/soundspeed/score.hpp"

#include <algorithm>

#include "core/methods/soundspeed/texture.hpp"

namespace tessera::soundspeed {
namespace {

/// The standard error that all parts of a region have in common, as a share of the speed. For texture and in
/// compounded speckle it was found on simulations, and for the others on phantoms.
double shared_error(Criterion criterion, bool of_targets) {
  const double in_tissue = criterion == Criterion::squared_coherence ? 4
                           : of_targets                              ? 2.5
                           : criterion == Criterion::texture         ? 2
                                                                     : 1;
  return in_tissue / nominal_speed;
}

}  // namespace

Weight weight_of(Criterion criterion) {
  if (criterion == Criterion::squared_coherence) return Weight::coherence;
  return criterion == Criterion::coherence ? Weight::intensity : Weight::area;
}

void find_peak(Result& result, const std::vector<Mean>& parts) {
  const std::vector<double>& speeds = result.used.speeds;
  result.score = total_of(parts).scores();
  result.best_frame = static_cast<int>(std::ranges::max_element(result.score) - result.score.begin());
  result.speed = peak_of(speeds, result.score);
  result.agreement = share_agreeing(parts);
  const double floor = shared_error(result.used.criterion, !result.targets.empty()) * speeds[result.best_frame];
  result.interval = peak_interval(speeds, parts, floor);
  if (result.speed && !result.interval && !result.targets.empty())
    result.interval = {*result.speed - 2.5 * floor, *result.speed + 2.5 * floor};
}

std::vector<Texture> judge_texture(Result& result, Backend& backend) {
  const Params& used = result.used;
  const Windows windows = windows_for(used);
  const std::vector<Texture> groups = backend.textures(windows);
  std::vector<Texture> frames = whole_frames(groups, windows);
  add_features(result, frames, windows);
  if (used.criterion == Criterion::texture) find_peak(result, texture_scores(result, groups, windows, used.weights));
  result.frames.metadata().frame_speeds = used.speeds;
  return frames;
}

}  // namespace tessera::soundspeed
