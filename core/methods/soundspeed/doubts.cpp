#include "core/methods/soundspeed/doubts.hpp"

#include <algorithm>

namespace tessera::soundspeed {
namespace {

/// How far the score falls on the side of its peak where it falls less.
double fall_from_peak(const Result& result) {
  std::array<double, 2> falls{};
  for (int i = 0; i < std::ssize(result.score); ++i) {
    double& fall = falls[i < result.best_frame ? 0 : 1];
    fall = std::max(fall, result.score[result.best_frame] - result.score[i]);
  }
  return std::ranges::min(falls);
}

}  // namespace

std::string doubt_about_curve(const Result& result) {
  const std::vector<double>& score = result.score;
  const auto [lowest, highest] = std::ranges::minmax(score);
  const double span = highest - lowest,
               needed = (result.criterion == Criterion::texture ? 0.01 : 0.05) * std::abs(highest);
  if (span <= needed) return "the score is flat, so no speed focuses better than another";
  if (!result.speed) return "the score is highest at an end of the range of speeds";
  // A focus has one peak, so the curve should hardly rise on its way down from there.
  double rises = 0;
  for (int i = 1; i < std::ssize(score); ++i)
    rises += std::max(0.0, (score[i] - score[i - 1]) * (i > result.best_frame ? 1 : -1));
  if (rises > 0.3 * span) return "the score has several peaks, as it has for noise, motion or a changing gain";
  if (fall_from_peak(result) < needed / 4) return "the score barely falls on one side of its peak";
  return {};
}

std::string doubt_about_waves(const Result& result, const Params& params, const Recording& recording) {
  const double coherence = result.coherence[result.best_frame];
  const bool point_target = coherence > std::min(0.4, 2.5 * std::ranges::min(result.coherence));
  if (!is_compounded(recording)) {
    const std::string waves = recording.waves.size() == 1 ? "one plane wave" : "plane waves less than 6 degrees apart";
    if (result.criterion != Criterion::coherence)
      return "with " + waves + " only weighted coherence on a point target finds the speed";
    if (!point_target)
      return "with " + waves + " speckle says nothing of the speed, and the region holds no clear point target";
  }
  if (params.region.size.count() < 48 * 48 && !point_target)
    return "the region is too small for its speckle to average out";
  return {};
}

std::string doubt_about_frames(const Image& frames, const std::vector<Texture>& textures) {
  const std::uint32_t white = std::ranges::max(textures, {}, &Texture::brightest).brightest;
  const auto reaching =
      std::ranges::count_if(textures, [&](const Texture& texture) { return texture.brightest + 1 >= white; });
  if (10 * reaching < 9 * std::ssize(textures) || textures.size() < 5) return {};
  // One gain that clips leaves many white pixels in a frame; a gain set by each frame's maximum leaves very few.
  const std::string_view pixels(reinterpret_cast<const char*>(frames.bytes().data()), frames.bytes().size());
  int whites = 0;
  for (auto at = pixels.find(static_cast<char>(white));
       at != std::string_view::npos && whites < 10 * std::ssize(textures); at = pixels.find(pixels[at], at + 1))
    ++whites;
  return whites < 10 * std::ssize(textures) ? "every frame seems to have its own gain, which hides the focus" : "";
}

}  // namespace tessera::soundspeed
