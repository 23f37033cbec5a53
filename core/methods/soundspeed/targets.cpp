#include "core/methods/soundspeed/targets.hpp"

#include <algorithm>

namespace tessera::soundspeed {
namespace {

constexpr int most_targets = 12, survey_speeds = 4, survey_tile = 16, patch_lines = 32, patch_rows = 24;
/// Speckle's brightest pixel in a tile is some ten times its mean.
constexpr double least_prominence = 30;
/// The coherence factor of a candidate's pixel, which is out of focus, and of a target's patch, by intensity.
constexpr double least_rough_coherence = 0.35, least_coherence = 0.5;
/// A point's peak is 50 to 100 times the mean of its patch. Lesions, walls and side lobes are flatter.
constexpr double least_concentration = 35;

struct Candidate {
  Point place;
  float intensity, prominence;
};

/// The middle one of the mean intensities of a tile and its neighbours.
double background_of(const std::vector<double>& means, Extent count, Voxel tile) {
  std::vector<double> near;
  const Box box = widened({tile, {1, 1, 1}}, {1, 1, 0}, count);
  for (int y = 0; y < box.size.y; ++y) {
    for (int x = 0; x < box.size.x; ++x) near.push_back(means[count.offset({box.corner.x + x, box.corner.y + y, 0})]);
  }
  const auto middle = near.begin() + (std::ssize(near) - 1) / 2;
  std::ranges::nth_element(near, middle);
  return *middle;
}

/// The pixels that stand out in every other row of the scan, at a few of the speeds.
std::vector<Candidate> survey(const LoadedFrame& frame, const std::vector<double>& speeds, Focusing focusing) {
  Scan coarse = frame.scan;
  coarse.rows /= 2;
  coarse.row_step *= 2;
  std::vector<double> few(survey_speeds);
  for (int i = 0; i < survey_speeds; ++i) few[i] = speeds[speeds.size() * (2 * i + 1) / (2 * few.size())];
  const Box all = whole_of(coarse);
  frame.form(coarse, all, few, focusing);
  const Tiles tiles = frame.measure({all, {ceil_div(all.size.x, survey_tile), ceil_div(all.size.y, survey_tile), 1}});
  std::vector<double> means(tiles.count());
  for (int tile = 0; tile < tiles.count(); ++tile) means[tile] = tiles.of(tile)[0].intensity / tiles.of(tile)[0].pixels;
  std::vector<Candidate> found;
  for (int tile = 0; tile < tiles.count(); ++tile) {
    const Spot spot = tiles.brightest(tile);
    const bool is_ringing = coarse.seconds(coarse.face.depth(coarse.fan().at(spot.line, spot.row))) < ringing_time;
    if (is_ringing || spot.coherence < least_rough_coherence) continue;
    const double prominence =
        spot.intensity /
        (background_of(means, tiles.tiling.count, tiles.tiling.count.voxel(tile)) + 1e-7 * spot.intensity);
    if (prominence > least_prominence)
      found.push_back({coarse.fan().at(spot.line, spot.row), spot.intensity, static_cast<float>(prominence)});
  }
  return found;
}

/// The most prominent of those that have no brighter one near them.
std::vector<Point> best_of(const std::vector<Candidate>& candidates, float wavelength) {
  std::vector<Candidate> peaks;
  std::ranges::copy_if(candidates, std::back_inserter(peaks), [&](const Candidate& one) {
    return std::ranges::none_of(candidates, [&](const Candidate& other) {
      return other.intensity > one.intensity && distance(one.place, other.place) < 10 * wavelength;
    });
  });
  std::ranges::stable_sort(peaks, std::greater(), &Candidate::prominence);
  std::vector<Point> places;
  for (int i = 0; i < std::min<int>(most_targets, static_cast<int>(peaks.size())); ++i)
    places.push_back(peaks[i].place);
  return places;
}

/// The gap between a patch's lines: a fifth of the beam's width there.
float line_gap(const Aperture& aperture, float wavelength) {
  return wavelength * aperture.range / static_cast<float>(2 * (aperture.end - aperture.first)) / 5;
}

/// Side by side, a patch for each place, with its lines along the way that echoes take from there.
Scan patches_at(const std::vector<Point>& places, const Scan& scan, double f_number) {
  Scan patches = scan;
  patches.lines.clear();
  patches.rows = patch_rows;
  patches.row_step = 0.35F * scan.wavelength;
  patches.first_range = -patches.row_step * (patch_rows - 1) / 2;
  for (const Point place : places) {
    const Aperture aperture = scan.receiver(f_number).aperture_of(place);
    const Point along{(place.x - aperture.axis.origin.x) / aperture.range,
                      (place.z - aperture.axis.origin.z) / aperture.range};
    const Line across{place, {along.z, -along.x}};
    for (int line = 0; line < patch_lines; ++line)
      patches.lines.push_back(
          {across.at(line_gap(aperture, scan.wavelength) * (static_cast<float>(line) - (patch_lines - 1) / 2.0F)),
           along});
  }
  return patches;
}

/// How many rows from the peak of some levels in dB they have fallen by 20, going one way. 0 if they do not.
double rows_to_floor(const std::vector<double>& levels, int way) {
  const auto top = static_cast<int>(std::ranges::max_element(levels) - levels.begin());
  if (top == 0 || top + 1 == std::ssize(levels)) return 0;
  const double peak = top + peak_of({-1, 0, 1}, {levels[top - 1], levels[top], levels[top + 1]}).value_or(0);
  for (int row = top + way; row >= 0 && row < std::ssize(levels); row += way) {
    const double below = levels[top] - 20 - levels[row];
    if (below >= 0) return std::abs(row - way * below / (levels[row - way] - levels[row]) - peak);
  }
  return 0;
}

/// `rows` has a tile for each row of each patch.
std::optional<Target> target_in(int patch, const Scan& patches, const Tiles& rows, const std::vector<double>& speeds,
                                double f_number) {
  const auto tile_of = [&](int row) { return row * rows.tiling.count.x + patch; };
  Target target;
  for (int row = 0; row < patch_rows; ++row) rows.add_to(target.coherence, tile_of(row), Weight::intensity);
  const std::vector<double> scores = target.coherence.scores();
  const auto best = std::ranges::max_element(scores) - scores.begin();
  const auto speed = peak_of(speeds, scores);
  if (!speed || scores[best] < least_coherence || std::ranges::min(scores) > 0.75 * scores[best]) return {};
  Spot brightest;
  std::vector<double> levels;
  for (int row = 0; row < patch_rows; ++row) {
    const Spot spot = rows.of(tile_of(row))[best].brightest;
    if (spot.outshines(brightest)) brightest = spot;
    levels.push_back(10 * std::log10(spot.intensity + 1e-30));
  }
  if (brightest.intensity * patch_lines * patch_rows < least_concentration * target.coherence.weights[best]) return {};
  target.place = patches.fan().at(brightest.line, brightest.row);
  const Aperture aperture = patches.receiver(f_number).aperture_of(target.place);
  target.range = patches.millimetres(aperture.range);
  target.speed = *speed;
  target.energy = target.coherence.weights[best] * line_gap(aperture, patches.wavelength) * patches.row_step;
  target.is_in_fluid = levels.front() < std::ranges::max(levels) - 35;
  target.rise = patches.seconds(rows_to_floor(levels, -1) * patches.row_step);
  target.fall = patches.seconds(rows_to_floor(levels, 1) * patches.row_step);
  return target;
}

}  // namespace

std::vector<Target> find_targets(const LoadedFrame& frame, const std::vector<double>& speeds, Focusing focusing) {
  if (focal_depth(frame.recording) > 0) return {};
  return targets_at(best_of(survey(frame, speeds, focusing), frame.scan.wavelength), frame, speeds, focusing);
}

std::vector<Target> targets_at(const std::vector<Point>& places, const LoadedFrame& frame,
                               const std::vector<double>& speeds, Focusing focusing) {
  if (places.empty()) return {};
  const Scan patches = patches_at(places, frame.scan, focusing.f_number);
  frame.form(patches, whole_of(patches), speeds, focusing);
  const Tiles rows = frame.measure({whole_of(patches), {static_cast<int>(places.size()), patch_rows, 1}});
  std::vector<Target> targets;
  for (int patch = 0; patch < std::ssize(places); ++patch) {
    if (auto target = target_in(patch, patches, rows, speeds, focusing.f_number)) targets.push_back(std::move(*target));
  }
  return targets;
}

}  // namespace tessera::soundspeed
