#include "core/methods/soundspeed/texture.hpp"

#include <algorithm>
#include <numeric>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/image/robust_range.hpp"
#include "core/image/summary.hpp"

namespace tessera::soundspeed {
namespace {

/// Energy, contrast and mean, each summed over the windows that a texture is of.
std::array<double, 3> features_of(const Texture& texture, const Windows& windows) {
  const auto pairs = static_cast<double>(windows.firsts(0).size.count());
  return {static_cast<double>(texture.energy) / (pairs * pairs * pairs * pairs),
          static_cast<double>(texture.contrast) / pairs, static_cast<double>(texture.mean) / 2 / pairs};
}

}  // namespace

Image as_grey_levels(const Image& frames) {
  if (frames.type() == SampleType::uint8 && frames.channels() == 1 && !frames.validity()) return frames;
  Summary all = summarise(frames);
  const RobustRange typical = RobustRange::of(frames);
  all.min = typical.winsorised(static_cast<float>(all.min));
  all.max = typical.winsorised(static_cast<float>(all.max));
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
  windows.groups = static_cast<int>(std::min<std::int64_t>(16, windows.count.count()));
  return windows;
}

std::vector<Texture> whole_frames(const std::vector<Texture>& groups, const Windows& windows) {
  std::vector<Texture> frames(groups.size() / windows.groups);
  for (std::size_t i = 0; i < groups.size(); ++i) {
    Texture& frame = frames[i / windows.groups];
    frame.energy += groups[i].energy;
    frame.contrast += groups[i].contrast;
    frame.mean += groups[i].mean;
    frame.brightest = std::max(frame.brightest, groups[i].brightest);
  }
  return frames;
}

void add_features(Result& result, const std::vector<Texture>& frames, const Windows& windows) {
  const auto count = static_cast<double>(windows.count.count());
  for (const Texture& frame : frames) {
    const auto [energy, contrast, mean] = features_of(frame, windows);
    result.energy.push_back(energy / count);
    result.contrast.push_back(contrast / count);
    result.mean.push_back(mean / count);
  }
}

std::vector<Mean> texture_scores(const Result& result, const std::vector<Texture>& groups, const Windows& windows,
                                 const std::array<double, 3>& weights) {
  const auto largest = [](const std::vector<double>& feature) { return std::max(std::ranges::max(feature), 1e-300); };
  const std::array factors{weights[0] / largest(result.energy), weights[1] / largest(result.contrast),
                           weights[2] / largest(result.mean)};
  std::vector<double> sizes(windows.groups);
  for (int window = 0; window < windows.count.count(); ++window) ++sizes[windows.group_of(window)];
  std::vector<Mean> scores;
  for (int group = 0; group < windows.groups; ++group) {
    Mean score{std::vector<double>(result.mean.size()), std::vector(result.mean.size(), sizes[group])};
    for (std::size_t frame = 0; frame < score.sums.size(); ++frame) {
      const std::array<double, 3> features = features_of(groups[frame * windows.groups + group], windows);
      score.sums[frame] = std::inner_product(features.begin(), features.end(), factors.begin(), 0.0);
    }
    scores.push_back(std::move(score));
  }
  return scores;
}

}  // namespace tessera::soundspeed
