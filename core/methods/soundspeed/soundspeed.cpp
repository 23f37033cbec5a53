#include "core/methods/soundspeed/soundspeed.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/image/summary.hpp"
#include "core/image/typical.hpp"
#include "core/methods/soundspeed/doubts.hpp"

namespace tessera::soundspeed {
namespace {

/// The first channel, with the range of all frames together spread over 8 bits.
Image as_grey_levels(const Image& frames) {
  if (frames.type() == SampleType::uint8 && frames.channels() == 1 && !frames.validity()) return frames;
  Summary all = summarise(frames);
  const Typical typical = Typical::of(frames);
  all.min = typical.tamed(static_cast<float>(all.min));
  all.max = typical.tamed(static_cast<float>(all.max));
  const double gain = all.max > all.min ? 255 / (all.max - all.min) : 0;
  Image result(SampleType::uint8, frames.size(), frames.geometry(), 1, frames.frames());
  auto level = result.writable<std::uint8_t>().begin();
  std::vector<float> values(frames.size().count());
  for (int frame = 0; frame < frames.frames(); ++frame) {
    frames.frame(frame).view().read(0, std::ssize(values), values.data());
    for (const float value : values)
      *level++ = has_value(value)
                     ? static_cast<std::uint8_t>(std::lround(std::clamp((value - all.min) * gain, 0.0, 255.0)))
                     : 0;
  }
  return result;
}

/// As many windows as fit, in the middle of the region.
Windows windows_for(const Params& params) {
  Windows windows{.corner = {}, .step = params.displacement, .each = {}, .count = {}};
  for (int axis = 0; axis < 2; ++axis) {
    const int side = params.region.size[axis];
    windows.each[axis] = std::min({params.window, largest_window, side});
    windows.count[axis] = side / windows.each[axis];
    windows.corner[axis] = params.region.corner[axis] + side % windows.each[axis] / 2;
    if (std::abs(params.displacement[axis]) >= windows.each[axis]) {
      throw Error(
          text("the region or its windows are too thin: {} pixels {}, where the displacement needs more than {}",
               windows.each[axis], axis == 0 ? "wide" : "deep", std::abs(params.displacement[axis])));
    }
  }
  return windows;
}

void add_features(Result& result, const std::vector<Texture>& textures, const Windows& windows) {
  const auto pairs = static_cast<double>(windows.firsts(0).size.count()),
             count = static_cast<double>(windows.count.count());
  for (const Texture& texture : textures) {
    result.energy.push_back(static_cast<double>(texture.energy) / std::pow(pairs, 4) / count);
    result.contrast.push_back(static_cast<double>(texture.contrast) / pairs / count);
    result.mean.push_back(static_cast<double>(texture.mean) / 2 / pairs / count);
  }
}

std::vector<double> texture_score(const Result& result, const std::array<double, 3>& weights) {
  std::vector<double> score(result.mean.size());
  for (int which = 0; const auto* feature : {&result.energy, &result.contrast, &result.mean}) {
    const double factor = weights[which++] / std::max(std::ranges::max(*feature), 1e-300);
    for (std::size_t i = 0; i < score.size(); ++i) score[i] += factor * (*feature)[i];
  }
  return score;
}

/// The top of the parabola through a point and its neighbours.
double vertex(const std::vector<double>& x, const std::vector<double>& y, int at) {
  const double before = (y[at] - y[at - 1]) / (x[at] - x[at - 1]), after = (y[at + 1] - y[at]) / (x[at + 1] - x[at]);
  return before == after ? x[at] : (x[at - 1] + x[at]) / 2 + (x[at + 1] - x[at - 1]) / 2 * before / (before - after);
}

void check_speeds(const std::vector<double>& speeds) {
  const auto ordered = [&](auto breaks) { return std::ranges::adjacent_find(speeds, breaks) == speeds.end(); };
  if (speeds.size() < 3 || !(ordered(std::greater_equal()) || ordered(std::less_equal())))
    throw UsageError("give three or more speeds, in order");
}

/// Measures the texture of the frames that the back end holds, and finds the top of the score.
std::vector<Texture> judge_frames(Result& result, const Params& params, const Windows& windows, Backend& backend) {
  std::vector<Texture> textures = backend.textures(windows);
  add_features(result, textures, windows);
  result.frames.metadata().frame_speeds = params.speeds;
  if (result.criterion == Criterion::texture) result.score = texture_score(result, params.weights);
  result.best_frame = static_cast<int>(std::ranges::max_element(result.score) - result.score.begin());
  if (result.best_frame > 0 && result.best_frame + 1 < std::ssize(result.score))
    result.speed = vertex(params.speeds, result.score, result.best_frame);
  return textures;
}

}  // namespace

bool is_compounded(const Recording& recording) {
  const auto [left, right] = std::ranges::minmax(recording.waves, {}, &PlaneWave::angle);
  return right.angle - left.angle >= 0.1;
}

Result estimate(const Recording& recording, const Params& params, Context& context, BackendFactory backend) {
  check_speeds(params.speeds);
  const Windows windows = windows_for(params);
  const auto device = backend(context);
  context.report("Beamforming", 0);
  Sweep sweep = beamform(recording, 0, params.speeds, params.focusing, params.region, *device);

  Result result;
  result.frames = std::move(sweep.frames);
  result.coherence = sweep.coherence;
  // In speckle the weighted factor is about twice the plain one; far more means that bright targets fill the region.
  const bool targets = std::ranges::max(sweep.coherence) > 3.5 * std::ranges::max(sweep.plain_coherence);
  result.criterion = targets || !is_compounded(recording) ? Criterion::coherence : Criterion::plain_coherence;
  if (params.criterion != Criterion::automatic) result.criterion = params.criterion;
  result.score = result.criterion == Criterion::coherence ? sweep.coherence : sweep.plain_coherence;
  judge_frames(result, params, windows, *device);
  result.doubt = doubt_about_waves(result, params, recording);
  if (result.doubt.empty()) result.doubt = doubt_about_curve(result);
  return result;
}

Result estimate(const Image& image, const Params& params, Context& context, BackendFactory backend) {
  if (const auto& recording = image.metadata().recording)
    return estimate(recording->frame(image.first_frame()), params, context, backend);
  if (std::ssize(params.speeds) != image.frames())
    throw Error(text("there are {} frames but {} speeds", image.frames(), params.speeds.size()));
  check_speeds(params.speeds);
  if (params.criterion == Criterion::coherence || params.criterion == Criterion::plain_coherence)
    throw Error("coherence needs channel data, and these are frames");
  const Windows windows = windows_for(params);
  const auto device = backend(context);

  Result result;
  result.frames = as_grey_levels(image);
  device->use_frames(result.frames);
  const std::vector<Texture> textures = judge_frames(result, params, windows, *device);
  result.doubt = doubt_about_frames(result.frames, textures);
  if (result.doubt.empty()) result.doubt = doubt_about_curve(result);
  return result;
}

}  // namespace tessera::soundspeed
