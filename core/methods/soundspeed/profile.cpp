#include "core/methods/soundspeed/profile.hpp"

#include <algorithm>
#include <map>

namespace tessera::soundspeed {
namespace {

constexpr int strips = 8, rows_between_bands = 16;

/// The tiles of a band, joined strip by strip.
struct BandSums {
  std::vector<Mean> parts = std::vector<Mean>(strips);
  double depths = 0;
  int tiles = 0;
};

/// A band's echoes are in focus at one speed only if the score falls away from it. It may do so on one side alone,
/// since the speeds that were tried may end just beyond.
bool has_clear_peak(const std::vector<double>& scores) {
  const auto [lowest, highest] = std::ranges::minmax(scores);
  return lowest < 0.9 * highest;
}

/// Where there are no scatterers, side lobes and noise still peak at some speed, but with little coherence.
void drop_faint(std::vector<Band>& profile) {
  if (profile.empty()) return;
  std::vector<Band> ranked = profile;
  std::ranges::sort(ranked, {}, &Band::coherence);
  const double usual = ranked[ranked.size() * 2 / 3].coherence;
  std::erase_if(profile, [&](const Band& band) { return band.coherence < 0.45 * usual; });
}

}  // namespace

Tiling profile_tiling(const Scan& scan, Box region_lines, bool whole_depth) {
  const int rows = whole_depth ? scan.rows : region_lines.corner.y + region_lines.size.y;
  return {.box = {{region_lines.corner.x, 0, 0}, {region_lines.size.x, rows, 1}},
          .count = {std::min(strips, region_lines.size.x), std::max(1, rows / rows_between_bands), 1}};
}

std::vector<Band> profile_of(const Scan& scan, const Tiles& tiles, const std::vector<double>& speeds, Weight weight) {
  const Tiling& tiling = tiles.tiling;
  const double step = 1.0 * scan.row_step * tiling.box.size.y / tiling.count.y;
  // On oblique lines a row is not one depth, so each tile goes to the two bands that its middle lies in.
  std::map<int, BandSums> bands;
  for (int tile = 0; tile < tiles.count(); ++tile) {
    const Box box = tiling.tile(tile);
    const double depth = scan.face.depth(scan.fan().at(box.corner.x + box.size.x / 2, box.corner.y + box.size.y / 2));
    const auto upper = static_cast<int>(std::floor((depth - scan.first_range) / step));
    for (const int number : {upper, upper + 1}) {
      BandSums& band = bands[number];
      tiles.add_to(band.parts[tile % tiling.count.x], tile, weight);
      band.depths += scan.millimetres(depth);
      ++band.tiles;
    }
  }
  std::vector<Band> profile;
  for (auto& [number, band] : bands) {
    const double depth = band.depths / band.tiles;
    if (band.tiles <= tiling.count.x) continue;
    std::erase_if(band.parts, [](const Mean& part) { return part.sums.empty(); });
    const std::vector<double> scores = total_of(band.parts).scores();
    const auto speed = peak_of(speeds, scores);
    const auto error = peak_error(speeds, band.parts);
    if (speed && error && has_clear_peak(scores)) profile.push_back({depth, *speed, *error, std::ranges::max(scores)});
  }
  drop_faint(profile);
  return profile;
}

}  // namespace tessera::soundspeed
