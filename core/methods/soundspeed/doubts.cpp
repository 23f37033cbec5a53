#include "core/methods/soundspeed/doubts.hpp"

#include <algorithm>

#include "core/base/text.hpp"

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

/// A reliable answer is no further than this from the truth, in m/s.
constexpr double widest_margin = 20;

/// A limit that is given in m/s for soft tissue, at the speeds that were tried.
double scaled(double limit, const Result& result) {
  const double speed = result.used.speeds[result.best_frame];
  return speed > 1300 && speed < 1800 ? limit : limit * speed / nominal_speed;
}

/// The score's peak over its median.
double prominence_of(const Result& result) {
  std::vector<double> score = result.score;
  std::ranges::sort(score);
  return score.back() / std::max(score[score.size() / 2], 1e-30);
}

/// What waves that do not focus on transmit are called.
std::string lone_waves(const Recording& recording) {
  const Wave::Front front = recording.waves.at(0).front;
  const std::string kind = front == Wave::Front::plane ? "plane" : "diverging";
  return recording.waves.size() == 1 ? "one " + kind + " wave" : kind + " waves less than 6 degrees apart";
}

/// The shown depths of the region's top and bottom below the probe's face, in mm.
Interval depths_of(Box region, const Scan& scan) {
  const auto depth = [&](double row) {
    return scan.millimetres(scan.face.depth(scan.point_at(region.corner.x + region.size.x / 2.0, row - 0.5)));
  };
  return {depth(region.corner.y), depth(region.corner.y + region.size.y)};
}

/// Bands from just below a thinner layer would look the same as a few from the bottom of this one.
bool is_barely_seen(double boundary, const std::vector<Band>& profile) {
  const auto inside = std::ranges::count_if(profile, [&](const Band& band) { return band.depth < boundary; });
  return inside < 5 && profile[0].depth > 0.65 * boundary;
}

}  // namespace

std::string qc_of_curve(const Result& result) {
  const std::vector<double>& score = result.score;
  const auto [lowest, highest] = std::ranges::minmax(score);
  const double span = highest - lowest;
  const double needed = (result.used.criterion == Criterion::texture ? 0.01 : 0.05) * std::abs(highest);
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

std::string qc_of_waves(const Result& result, const Recording& recording) {
  if (!result.targets.empty()) return {};
  const Params& params = result.used;
  const double coherence = result.coherence[result.best_frame];
  const bool point_target = coherence > std::min(0.4, 2.5 * std::ranges::min(result.coherence));
  if (!is_compounded(recording)) {
    const std::string waves = lone_waves(recording);
    if (params.criterion == Criterion::texture || params.criterion == Criterion::plain_coherence)
      return "with " + waves + " only weighted or squared coherence finds the speed";
    // Dense speckle peaks by chance, in some of its parts. Sparse scatterers peak in all, and a lone one very clearly.
    if (prominence_of(result) < (result.agreement > 0.85 ? 1.03 : 2))
      return "with " + waves +
             " this speckle says too little of the speed, and no point target is sharp enough to go by";
  }
  if (const double focus = 1000 * focal_depth(recording);
      focus > 0 && depths_of(params.region, scan_of(recording)).high < focus)
    return text("the region lies wholly above the focus at {:.0f} mm, where beams are still wide", focus);
  if (params.region.size.count() < 48 * 48 && !point_target)
    return "the region is too small for its speckle to average out";
  return {};
}

std::string qc_of_medium(const Result& result, const Scan& scan) {
  const Params& params = result.used;
  // An answer that is further than this from the truth is wrong.
  const double tolerance = scaled(4, result);
  if (!result.layering)
    return params.layers > 1 ? "too few depths have a clear speed of their own for layers to be told apart" : "";
  const auto& [medium, lag, misfit] = *result.layering;
  // A slope is drawn out to endless depth, which makes its error half as large again.
  if (lag && std::abs(lag->speed - medium.speeds[0]) > 1.5 * tolerance) {
    // Adding zero takes the sign from a zero that was rounded from below.
    const double microseconds = std::round(1e8 * (params.focusing.pulse_lag + lag->seconds)) / 100 + 0.0;
    return text(
        "one speed does not fit all depths: it changes as it would with a pulse lag of {:.2f} µs, or below a thin "
        "layer at the probe. Either way the speed here would be {:.0f} m/s; for a lag, give --pulse-lag {:.2f}",
        microseconds, lag->speed, microseconds);
  }
  const double at_bottom = medium.average_speed(depths_of(params.region, scan).high);
  if (params.layers == 0 && std::abs(at_bottom - medium.speeds[0]) > tolerance) {
    return text(
        "one speed does not fit the region, and this is an average that no layer may have: the speed steps from about "
        "{:.0f} to {:.0f} m/s near {:.0f} mm. Fit the layers with --layers 2",
        medium.speeds[0], medium.speeds[1], medium.true_depth(medium.boundaries[0]));
  }
  if (params.layers > 0 && medium.speeds.size() > 1 && is_barely_seen(medium.boundaries[0], result.profile)) {
    return text(
        "no depth above {:.0f} mm has a clear speed, so the first layer may be thinner and further from the next than "
        "this; its speed may lie beyond those tried (--speeds)",
        result.profile[0].depth);
  }
  if (misfit > 2 * tolerance) {
    return text("{} not fit: the speeds at single depths stray from that by {:.0f} m/s",
                medium.speeds.size() == 1 ? "one speed does" : text("{} layers do", medium.speeds.size()), misfit);
  }
  return {};
}

std::string qc_of_parts(const Result& result) {
  // A bright target may rightly decide alone, and layers rightly differ.
  const bool layered = result.layering && result.layering->medium.speeds.size() > 1;
  const bool may_be_one_echo = result.used.criterion == Criterion::coherence;
  if (layered || (may_be_one_echo && !result.interval)) return {};
  if (!result.interval) return "the region has too little speckle for its parts to confirm each other";
  const double margin = (result.interval->high - result.interval->low) / 2;
  if (margin < widest_margin) return {};
  return text("the {} {:.0f} m/s of doubt either way",
              result.targets.empty() ? "parts of the region disagree, and leave" : "targets leave", margin);
}

std::string qc_of_lag(const Result& result) {
  // The strongest scatterers of speckle lie deeper than its middle, and a lag is seldom at its bound.
  const double limit = result.targets.empty() ? 2 * widest_margin : widest_margin;
  if (result.lag_error.high < limit || result.layers()) return {};
  return text(
      "the echoes do not show the pulse lag, and this near the probe it may make the speed read up to {:.0f} m/s low. "
      "Take a deeper region, or give --pulse-lag",
      result.lag_error.high);
}

std::string qc_of_frames(const Image& frames, const std::vector<Texture>& textures) {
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
