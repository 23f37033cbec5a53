#include "core/labels/branch.hpp"

#include <algorithm>

#include "core/compute/union_find.hpp"

namespace tessera {

std::optional<Cut> up_the_branch(const Hierarchy& hierarchy, const Cut& cut, Label basin) {
  const Label own = cut.region_of.at(basin);
  for (const Merge& merge : hierarchy.merges.span()) {
    const Label a = cut.region_of[merge.a];
    const Label b = cut.region_of[merge.b];
    if ((a == own) == (b == own) || a == 0 || b == 0) continue;
    Cut result = cut;
    std::ranges::replace(result.region_of, std::max(a, b), std::min(a, b));
    // The last region takes the number that has come free.
    std::ranges::replace(result.region_of, result.regions, std::max(a, b));
    --result.regions;
    return result;
  }
  return {};
}

std::optional<Cut> down_the_branch(const Hierarchy& hierarchy, const Cut& cut, Label basin) {
  const Label own = cut.region_of.at(basin);
  std::vector<Merge> inside;
  for (const Merge& merge : hierarchy.merges.span()) {
    if (cut.region_of[merge.a] == own && cut.region_of[merge.b] == own) inside.push_back(merge);
  }
  if (inside.empty()) return {};
  inside.erase(std::ranges::max_element(inside, {}, &Merge::size));
  DisjointSets lakes(cut.region_of.size());
  for (const Merge& merge : inside) lakes.join(merge.a, merge.b);

  Cut result = cut;
  ++result.regions;
  for (Label other = 1; other <= hierarchy.basins; ++other) {
    if (cut.region_of[other] == own && lakes.find(other) != lakes.find(basin)) result.region_of[other] = result.regions;
  }
  return result;
}

}  // namespace tessera
