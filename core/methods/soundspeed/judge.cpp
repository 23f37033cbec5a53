#include "core/methods/soundspeed/judge.hpp"

#include <algorithm>
#include <future>
#include <numeric>

#include "core/methods/soundspeed/doubts.hpp"
#include "core/methods/soundspeed/score.hpp"

namespace tessera::soundspeed {
namespace {

Criterion criterion_for(const Tiles& parts, const Recording& recording) {
  const auto best = [&](Weight weight) { return std::ranges::max(total_of(parts.means(weight)).scores()); };
  // In speckle the weighted factor is about twice the plain one; far more means that bright echoes fill the region.
  // Beside their focus, beams are wide, and the plain factor counts those places as much as the narrow ones.
  if (focal_depth(recording) > 0) return Criterion::coherence;
  if (!is_compounded(recording)) return Criterion::squared_coherence;
  return best(Weight::intensity) > 3.5 * best(Weight::area) ? Criterion::coherence : Criterion::plain_coherence;
}

/// In columns.
Rectangle area_of(Box region, const Scan& scan) {
  const Point low = scan.point_at(region.corner.x - 0.5, region.corner.y - 0.5);
  const Point high = scan.point_at(region.corner.x + region.size.x - 0.5, region.corner.y + region.size.y - 0.5);
  return {{low.x, high.x}, {low.z, high.z}};
}

/// The targets in the region, if they hold most of its echoes or `are_better` than its speckle. If nobody chose it and
/// it is empty, all of them.
std::vector<Target> deciding_targets(std::vector<Target> targets, const Params& used, const Tiles& parts,
                                     const Scan& scan, bool are_better) {
  const Rectangle area = area_of(used.region, scan);
  const double in_region = parts.mean_intensity() * (area.x.high - area.x.low) * (area.y.high - area.y.low);
  const auto energy = [&] {
    return std::transform_reduce(targets.begin(), targets.end(), 0.0, std::plus(),
                                 [](const Target& one) { return one.energy; });
  };
  if (!used.region_is_given && energy() > 10 * in_region) return targets;
  const double margin = 3 * scan.wavelength;
  std::erase_if(targets, [&](const Target& one) {
    return one.place.x < area.x.low - margin || one.place.x > area.x.high + margin ||
           one.place.z < area.y.low - margin || one.place.z > area.y.high + margin;
  });
  return are_better || energy() > in_region / 2 ? targets : std::vector<Target>();
}

/// Targets that were found with no lag, measured again with one.
std::vector<Target> with_lag(const std::vector<Target>& targets, const LoadedFrame& frame, const Params& used) {
  std::vector<Point> places;
  for (const Target& target : targets) {
    const Aperture aperture = frame.scan.receiver(used.focusing.f_number).aperture_of(target.place);
    const auto stretch = static_cast<float>(1 - used.focusing.pulse_lag / frame.scan.seconds(aperture.range));
    places.push_back(aperture.moved(stretch, stretch));
  }
  return targets_at(places, frame, used.speeds, used.focusing);
}

/// With a lag that was not given, echoes lie higher than where the region was drawn around them, so it follows.
Params allowing_for(const Lag& lag, Params params, const Scan& scan) {
  params.focusing.pulse_lag = lag.seconds;
  if (params.lag_is_given) return params;
  const double rows = scan.millimetres(lag.seconds / scan.seconds(1)) / scan.geometry.spacing().y;
  Box& region = params.region;
  region.corner.y = std::clamp(region.corner.y - static_cast<int>(std::lround(rows)), 0, scan.size.y - region.size.y);
  return params;
}

void add_profile(Result& result, const Scan& scan, const Tiles& bands, Weight weight) {
  const Params& used = result.used;
  result.profile = profile_of(scan, bands, used.speeds, weight);
  // Between targets in a fluid, a profile has gaps, and shows nothing but their side lobes.
  const bool has_speckle = 4 * std::ssize(result.profile) > 3 * std::int64_t{bands.tiling.count.y};
  if (result.targets.empty() || has_speckle || !std::ranges::all_of(result.targets, &Target::is_in_fluid))
    result.layering = explain(result.profile, used.layers > 0 ? used.layers : 2, scan.speed);
}

/// The pictures at each speed, and their texture.
void add_sweep(Result& result, const LoadedFrame& frame, const Tiling& region) {
  const Params& used = result.used;
  // Texture needs all the grey levels in its region, whatever that does to the rest.
  result.frames = frame.grey_frames(used.criterion == Criterion::texture ? region : frame.echoes(),
                                    static_cast<int>(used.speeds.size()));
  result.frames.metadata().pulse_lag = result.lag.seconds;
  judge_texture(result, frame.backend);
}

/// The speed of a region with one lag, its profile, and the sweep's pictures. `targets` were found before that lag.
Result judge_region(const LoadedFrame& frame, const Params& params, const Lag& lag, std::vector<Target> targets) {
  const Scan& scan = frame.scan;
  Result result;
  result.lag = lag;
  Params& used = result.used = allowing_for(lag, params, scan);
  if (lag.seconds != 0 && !params.lag_is_given) targets = with_lag(targets, frame, used);
  const Tiling tiling = tiling_of(scan, used.region);
  const bool has_profile = is_compounded(frame.recording);
  const Tiling bands = profile_tiling(scan, tiling.box, !used.region_is_given);
  frame.form(scan, used.pictures ? whole_of(scan) : has_profile ? bands.box : tiling.box, used.speeds, used.focusing);
  const Tiles parts = frame.measure(tiling);
  result.coherence = total_of(parts.means(Weight::intensity)).scores();

  if (used.criterion == Criterion::automatic || used.criterion == Criterion::coherence)
    result.targets = deciding_targets(targets, used, parts, scan, !has_profile && lag.source == Lag::Source::targets);
  if (used.criterion == Criterion::automatic) used.criterion = criterion_for(parts, frame.recording);
  const Weight weight = weight_of(used.criterion);
  std::vector<Mean> scores = result.targets.empty() ? parts.means(weight) : std::vector<Mean>();
  for (const Target& target : result.targets) scores.push_back(target.coherence);
  if (!result.targets.empty()) used.criterion = Criterion::coherence;
  find_peak(result, scores);
  // The host fits the profile while a GPU makes the pictures. The two fill in different members.
  std::future<void> fitting;
  if (has_profile)
    fitting =
        std::async(std::launch::async, add_profile, std::ref(result), std::cref(scan), frame.measure(bands), weight);
  if (used.pictures) add_sweep(result, frame, tiling);
  if (has_profile) fitting.get();
  return result;
}

/// The same with the lag that the echoes show, unless it is given.
Result judge_with_lag(const LoadedFrame& frame, const Params& params) {
  const std::vector<Target> targets = find_targets(frame, params.speeds, params.focusing);
  if (params.lag_is_given) return judge_region(frame, params, Lag::given(params.focusing.pulse_lag), targets);
  // Targets below a layer slope as they do with a lag. Only a profile can tell the two apart.
  const bool seeks_layers = params.layers > 1 && is_compounded(frame.recording);
  Result result = judge_region(frame, params, seeks_layers ? Lag() : lag_of(targets, frame.scan.speed), targets);
  const auto is_layered = [&] { return result.layering && result.layering->medium.speeds.size() > 1; };
  const auto slopes = [&] { return result.layering && result.layering->slope; };
  if (result.lag.seconds != 0 && (is_layered() || slopes())) result = judge_region(frame, params, {}, targets);
  if (!result.layering || is_layered()) return result;
  const Lag lag = lag_of(result.profile, slopes(), result.lag, frame.scan.speed);
  if (lag.seconds != result.lag.seconds) return judge_region(frame, params, lag, targets);
  result.lag = lag;
  return result;
}

/// Of the echoes that gave the speed.
double echo_time(const Result& result, const Scan& scan) {
  const Rectangle area = area_of(result.used.region, scan);
  const Point middle{static_cast<float>(area.x.low + area.x.high) / 2,
                     static_cast<float>(area.y.low + area.y.high) / 2};
  if (result.targets.empty()) return scan.seconds(std::max(scan.face.depth(middle), scan.wavelength));
  return scan.seconds(std::ranges::max(result.targets, {}, &Target::energy).range / scan.millimetres(1));
}

void cover_lag(Result& result, const Scan& scan) {
  if (!result.speed) return;
  const double speed = *result.speed;
  result.lag_error = speed_bounds(result.lag, speed, echo_time(result, scan));
  if (!result.interval) return;
  result.interval = {speed - std::hypot(speed - result.interval->low, result.lag_error.low),
                     speed + std::hypot(result.interval->high - speed, result.lag_error.high)};
}

}  // namespace

Result judge(const LoadedFrame& frame, const Params& params) {
  Result result = judge_with_lag(frame, params);
  result.doubt = qc_of_waves(result, frame.recording);
  if (result.doubt.empty()) result.doubt = qc_of_curve(result);
  if (result.doubt.empty()) result.doubt = qc_of_medium(result, frame.scan);
  if (result.doubt.empty()) result.doubt = qc_of_parts(result);
  cover_lag(result, frame.scan);
  if (result.doubt.empty()) result.doubt = qc_of_lag(result);
  return result;
}

}  // namespace tessera::soundspeed
