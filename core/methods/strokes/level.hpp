// Moves the level of an object's chance at which its border lies: as the user asks, and where the walk has shrunk.
#pragma once

#include <numeric>

#include "core/compute/connected_components.hpp"
#include "core/compute/reductions.hpp"
#include "core/methods/strokes/enclosure.hpp"
#include "core/methods/strokes/features.hpp"
#include "core/methods/strokes/survey.hpp"

namespace tessera::strokes {

/// Plane 0 of the chances is the background's, and is not read.
template <class Loops>
std::vector<Survey> survey_walks(Loops& loops, Planes chances, Planes means, const std::vector<Mark>& marks) {
  const auto all_claims = generate<Claim>(loops, chances.size, [=] TESSERA_BODY(Voxel cell) {
    Claim best{1, chances(cell, 1)};
    for (int object = 2; object < chances.count; ++object) {
      if (chances(cell, object) > best.chance) best = {static_cast<Object>(object), chances(cell, object)};
    }
    return best;
  });
  const VolumeView<Claim> claims = all_claims;
  const Counts held = histogram(loops, chances.size, 2 * chances.count, [=] TESSERA_BODY(Voxel cell) {
    return claims[cell].chance > 0.25F ? 2 * claims[cell].object + (claims[cell].chance > 0.5F ? 1 : 0) : -1;
  });

  const std::vector<int> looped = looped_cells(chances.size, marks);
  std::vector<int> cells = looped;
  for (const Mark& mark : marks) cells.push_back(mark.cell);
  const auto cell_list = copy_of(loops, cells);
  CellReadings readings{read_back<Claim>(loops, claims, cell_list), {}};
  for (int band = 0; band < means.count && !looped.empty(); ++band)
    std::ranges::copy(read_back<float>(loops, means.plane(band), cell_list), std::back_inserter(readings.values));

  std::vector<Survey> surveys = surveys_of(chances.count - 1, chances.size, looped, marks, readings);
  for (std::size_t object = 1; object < surveys.size(); ++object) {
    const auto firm = static_cast<double>(held[2 * object + 1]);
    surveys[object].hold = firm / std::max(1.0, firm + static_cast<double>(held[2 * object]));
  }
  return surveys;
}

/// A chance with its odds divided by `against`.
TESSERA_HD float discounted(float chance, float against) { return chance / (chance + (1 - chance) * against); }

template <class Loops>
void discount(Loops& loops, VolumeView<float> chances, float against) {
  loops.each(chances.size, [=] TESSERA_BODY(Voxel cell) { chances[cell] = discounted(chances[cell], against); });
}

/// The log likelihood ratio of each cell's values, blurred by `sigma` cells.
template <class Loops>
Volume<Loops, float> log_ratios(Loops& loops, Planes means, const std::vector<Evidence>& evidence, Vec3 sigma) {
  const auto band_list = copy_of(loops, evidence);
  const Evidence* bands = band_list.data;
  // Bands say much the same, so their evidence does not simply add up.
  const float share = 1 / std::sqrt(static_cast<float>(means.count));
  auto ratios = generate<float>(loops, means.size, [=] TESSERA_BODY(Voxel cell) {
    float sum = 0;
    for (int band = 0; band < means.count; ++band) sum += bands[band](means(cell, band));
    return smaller(larger(share * sum, -Evidence::strongest), Evidence::strongest);
  });
  return blurred(loops, std::move(ratios), sigma);
}

/// The walk's chance, weighed against its odds at the border and by half of the log likelihood ratio.
TESSERA_HD float weighed(float chance, float border_odds, float log_ratio) {
  const float factor = falling(fabsf(log_ratio) / 2);
  return discounted(chance, log_ratio > 0 ? border_odds * factor : border_odds / factor);
}

/// Decides a shrunken object again, from its walk at a lower level and from what it looks like: first under the
/// strokes, and then in all that this makes of it. Returns the least overlap of a band's histograms.
template <class Loops>
float reweigh(Loops& loops, VolumeView<float> chances, Planes means, const Survey& survey, Vec3 cell_sides) {
  const auto odds = static_cast<float>(std::pow(survey.level() / (1 - survey.level()), survey.shrinkage()));
  const double blur = 0.8 * std::min({cell_sides.x, cell_sides.y, means.size.z > 1 ? cell_sides.z : cell_sides.x});
  const Vec3 sigma{blur / cell_sides.x, blur / cell_sides.y, blur / cell_sides.z};
  const auto evidence_with = [&](std::span<const float> beliefs) {
    std::vector<Evidence> evidence;
    for (const Appearance& band : survey.bands) evidence.push_back(evidence_from(band, beliefs));
    return evidence;
  };
  std::vector<float> beliefs =
      read_back<float>(loops, log_ratios(loops, means, evidence_with({}), sigma), copy_of(loops, survey.looped));
  for (std::size_t i = 0; i < beliefs.size(); ++i) {
    const float chance = weighed(survey.chances[i], odds, beliefs[i]);
    beliefs[i] = chance * chance / (chance * chance + (1 - chance) * (1 - chance));
  }
  const std::vector<Evidence> evidence = evidence_with(beliefs);
  const auto all_ratios = log_ratios(loops, means, evidence, sigma);
  const VolumeView<float> ratios = all_ratios;
  loops.each(chances.size,
             [=] TESSERA_BODY(Voxel cell) { chances[cell] = weighed(chances[cell], odds, ratios[cell]); });
  return std::ranges::min(evidence, {}, &Evidence::overlap).overlap;
}

/// The connected components of a set that hold a cell of `anchors`.
template <class Loops>
Mask<Loops> anchored(Loops& loops, MaskView set, MaskView anchors) {
  return largest_components(loops, set, anchors, 0);
}

/// Drops the parts of an object that hold none of its marks, and fills the holes that hold no other marks.
template <class Loops>
void make_solid(Loops& loops, VolumeView<float> chances, VolumeView<Object> marked, Object object) {
  const Extent size = chances.size;
  const auto own_marks = where(loops, size, [=] TESSERA_BODY(Voxel cell) { return marked[cell] == object; });
  const auto likely = where(loops, size, [=] TESSERA_BODY(Voxel cell) {
    return marked[cell] == unmarked ? chances[cell] > 0.5F : marked[cell] == object;
  });
  const auto exits = where(loops, size, [=] TESSERA_BODY(Voxel cell) {
    bool on_edge = false;
    for (int axis = 0; axis < 3; ++axis)
      on_edge = on_edge || (size[axis] > 1 && (cell[axis] == 0 || cell[axis] + 1 == size[axis]));
    return on_edge || marked[cell] != unmarked;
  });
  const auto all_outside = anchored(loops, outside(loops, anchored(loops, likely, own_marks)), exits);
  const MaskView is_outside = all_outside;
  loops.each(size, [=] TESSERA_BODY(Voxel cell) {
    if ((chances[cell] > 0.5F) == (is_outside[cell] != 0)) chances[cell] = is_outside[cell] != 0 ? 0 : 1;
  });
}

}  // namespace tessera::strokes
