#include "core/labels/labels.hpp"
#include "core/labels/attribute_table.hpp"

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

std::shared_ptr<const AttributeTable> attributes_of(const Image& basins, const Cut& cut) {
  const auto& of_basins = basins.metadata().attributes;
  if (!of_basins) return nullptr;
  std::vector<Label> basin_of(cut.regions);
  for (Label basin = 1; basin < cut.region_of.size(); ++basin) {
    if (cut.region_of[basin] != 0) basin_of[cut.region_of[basin] - 1] = basin;
  }
  return std::make_shared<const AttributeTable>(rows_for(of_basins->fields, basin_of));
}

Labels flattened(const Regions& regions) {
  Labels labels{.image = region_labels(regions.basins, *regions.cut, regions.relief),
                .noun = region_noun(*regions.hierarchy),
                .parents = parents_in(*regions.hierarchy, regions.cut.get(), *regions.cut)};
  labels.image.metadata().attributes = attributes_of(regions.basins, *regions.cut);
  labels.image.metadata().identity = regions.basins.metadata().identity;
  return labels;
}

std::vector<Regions> levels_of(const Regions& regions) {
  if (regions.hierarchy->levels.empty()) return {regions};
  std::vector<Regions> levels;
  for (const Level& level : regions.hierarchy->levels) levels.push_back({regions.basins, regions.hierarchy, level.cut});
  return levels;
}

}  // namespace tessera
