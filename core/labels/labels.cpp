#include "core/labels/labels.hpp"

#include <algorithm>

namespace tessera {

std::vector<Label> parents_in(const Hierarchy& hierarchy, const Cut* level, const Cut& cut) {
  const auto own = std::ranges::find_if(hierarchy.levels, [&](const Level& one) { return one.cut.get() == level; });
  if (hierarchy.levels.end() - own < 2) return {};
  const Cut& coarser = *own[1].cut;
  std::vector<Label> parents(cut.regions + std::size_t{1});
  for (Label basin = 1; basin <= hierarchy.basins; ++basin) parents[cut.region_of[basin]] = coarser.region_of[basin];
  return parents;
}

Labels flattened(const Regions& regions) {
  return {.image = region_labels(regions.basins, *regions.cut, regions.relief),
          .noun = region_noun(*regions.hierarchy),
          .parents = parents_in(*regions.hierarchy, regions.cut.get(), *regions.cut)};
}

std::vector<Regions> levels_of(const Regions& regions) {
  if (regions.hierarchy->levels.empty()) return {regions};
  std::vector<Regions> levels;
  for (const Level& level : regions.hierarchy->levels) levels.push_back({regions.basins, regions.hierarchy, level.cut});
  return levels;
}

}  // namespace tessera
