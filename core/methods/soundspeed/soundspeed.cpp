#include "core/methods/soundspeed/soundspeed.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/methods/soundspeed/doubts.hpp"
#include "core/methods/soundspeed/imaging.hpp"
#include "core/methods/soundspeed/judge.hpp"
#include "core/methods/soundspeed/picture.hpp"
#include "core/methods/soundspeed/score.hpp"
#include "core/methods/soundspeed/texture.hpp"

namespace tessera::soundspeed {
namespace {

void check_speeds(const std::vector<double>& speeds) {
  const auto ordered = [&](auto breaks) { return std::ranges::adjacent_find(speeds, breaks) == speeds.end(); };
  if (speeds.size() < 3 || !(ordered(std::greater_equal()) || ordered(std::less_equal())))
    throw UsageError("give three or more speeds, in order");
}

Image best_picture(const Result& result, const LoadedFrame& frame) {
  const Scan& scan = frame.scan;
  const Params& used = result.used;
  if (result.layers()) {
    Image layered = true_picture(scan, result.frames, used.speeds, *result.layers(), used.focusing.f_number);
    layered.metadata() = result.frames.metadata();
    layered.metadata().frame_speeds.clear();
    return layered;
  }
  const double speed = result.speed.value_or(scan.speed);
  const Vec3 pixel = scan.geometry.spacing();
  const double stretch = speed / scan.speed;
  const PixelGrid grid =
      grid_over(field_of_view(frame.recording, speed), pixel.x * (scan.upright ? 1 : stretch), pixel.y * stretch);
  return form_pictures(frame.recording,
                       {.speed = speed, .focusing = used.focusing, .grid = grid, .along_lines = true, .grey = true},
                       frame.signal, frame.backend)
      .grey;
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

std::vector<double> speeds_around(double speed) {
  const double step = speed < 1000 ? std::ceil(speed / 154) : 10 * std::round(speed / 1540);
  std::vector<double> speeds;
  for (int steps = -14; steps <= 16; ++steps) speeds.push_back(step * (std::round(speed / step) + steps));
  return speeds;
}

Result estimate(const Recording& recording, const Params& params, Context& context, BackendFactory backend) {
  check_speeds(params.speeds);
  const auto device = backend(context);
  context.report("Beamforming", 0);
  const LoadedFrame frame(recording, 0, *device);
  Result result = judge(frame, params);
  const bool is_near_end = result.best_frame < 5 || result.best_frame + 5 >= std::ssize(params.speeds);
  if (is_near_end && !result.doubt.empty() && !params.speeds_are_given) {
    context.report("Trying other speeds", 0.5);
    Params moved = params;
    moved.speeds = speeds_around(params.speeds[result.best_frame]);
    if (Result second = judge(frame, moved); second.doubt.empty()) result = std::move(second);
  }
  if (!params.pictures) return result;
  result.best = best_picture(result, frame);
  if (!result.doubt.empty()) result.best.metadata().warnings = {"the speed that it was formed at is not reliable"};
  return result;
}

std::vector<Moment> follow(const Recording& recording, const Params& params, Context& context, BackendFactory backend) {
  check_speeds(params.speeds);
  const bool by_texture = params.criterion == Criterion::texture;
  std::vector<Moment> moments;
  for (int number = 0; number < recording.samples.frames(); ++number) {
    context.report("Following the frames", 1.0 * number / recording.samples.frames());
    const auto device = backend(context);
    const LoadedFrame frame(recording, number, *device);
    const Tiling tiling = tiling_of(frame.scan, params.region);
    // Coherence needs no pictures, so only the region is formed.
    frame.form(frame.scan, by_texture ? whole_of(frame.scan) : tiling.box, params.speeds, params.focusing);
    const Tiles parts = frame.measure(tiling);
    Result result;
    result.used = params;
    find_peak(result, parts.means(weight_of(params.criterion)));
    if (by_texture) {
      result.frames = frame.grey_frames(tiling, static_cast<int>(params.speeds.size()));
      judge_texture(result, *device);
    }
    moments.push_back({result.speed, result.interval});
  }
  return moments;
}

Result estimate(const Image& image, const Params& params, Context& context, BackendFactory backend) {
  if (std::ssize(params.speeds) != image.frames())
    throw Error(text("there are {} frames but {} speeds", image.frames(), params.speeds.size()));
  check_speeds(params.speeds);
  if (params.criterion != Criterion::texture && params.criterion != Criterion::automatic)
    throw Error("coherence needs channel data, and these are frames");
  if (params.layers > 0) throw Error("layers need channel data, and these are frames");
  const auto device = backend(context);

  Result result;
  result.used = params;
  result.used.criterion = Criterion::texture;
  result.frames = as_grey_levels(image);
  device->use_frames(result.frames);
  const std::vector<Texture> textures = judge_texture(result, *device);
  result.doubt = qc_of_frames(result.frames, textures);
  if (result.doubt.empty()) result.doubt = qc_of_curve(result);
  return result;
}

}  // namespace tessera::soundspeed
