#include "core/labels/hierarchy.hpp"

#include <algorithm>
#include <ranges>

#include "core/compute/union_find.hpp"

namespace tessera {
namespace {

template <class Predicate>
Cut cut_where(const Hierarchy& hierarchy, Predicate merged) {
  DisjointSets sets(hierarchy.basins + std::size_t{1});
  for (std::int64_t i = 0; i < hierarchy.merges.size(); ++i) {
    if (merged(i)) sets.join(hierarchy.merges[i].a, hierarchy.merges[i].b);
  }
  auto [region_of, count] = std::move(sets).number();
  return {std::move(region_of), count - 1};
}

bool on_line(std::span<const Label> basins, const Cut& cut, const float* relief, Extent size, Voxel at) {
  const std::int64_t here = size.offset(at);
  for (int axis = 0; axis < 3; ++axis) {
    for (const int side : {-1, 1}) {
      if (at[axis] + side < 0 || at[axis] + side >= size[axis]) continue;
      const std::int64_t there = here + side * size.stride(axis);
      if (basins[there] == basins[here]) continue;
      const Label other = cut.region_of[basins[there]];
      if (other == 0 || other == cut.region_of[basins[here]]) continue;
      if (relief[there] < relief[here] || (relief[there] == relief[here] && side < 0)) return true;
    }
  }
  return false;
}

}  // namespace

Cut cut_by_depth(const Hierarchy& hierarchy, double depth) {
  return cut_where(hierarchy, [&](std::size_t i) { return hierarchy.merges[i].depth <= depth; });
}

Cut cut_by_count(const Hierarchy& hierarchy, Label count) {
  const Label merged = CutRule{.count = count}.merges_made(hierarchy.basins, hierarchy.merges.size());
  if (merged == 0) return uncut(hierarchy.basins);
  if (merged == hierarchy.merges.size()) return cut_where(hierarchy, [](std::size_t) { return true; });
  const auto rank = [&](std::int64_t i) { return rank_by_size(hierarchy.merges.data(), i); };
  std::vector<std::uint64_t> ranks(hierarchy.merges.size());
  for (std::size_t i = 0; i < ranks.size(); ++i) ranks[i] = rank(i);
  std::ranges::nth_element(ranks, ranks.begin() + merged);
  return cut_where(hierarchy, [&](std::size_t i) { return rank(i) < ranks[merged]; });
}

Cut cut_by(const Hierarchy& hierarchy, const CutRule& rule) {
  return rule.depth ? cut_by_depth(hierarchy, *rule.depth) : cut_by_count(hierarchy, rule.count);
}

Cut uncut(Label basins) {
  Cut cut{std::vector<Label>(basins + std::size_t{1}), basins};
  std::iota(cut.region_of.begin(), cut.region_of.end(), 0);
  return cut;
}

bool is_uncut(const Cut& cut) { return std::ranges::equal(cut.region_of, std::views::iota(Label{0}, cut.regions + 1)); }

Cut cut_by_markers(const Hierarchy& hierarchy, const std::vector<Marker>& markers) {
  Cut cut{std::vector<Label>(hierarchy.basins + std::size_t{1}), 0};
  std::vector<Label>& label_of = cut.region_of;
  for (const Marker& marker : markers) {
    if (marker.basin == 0 || label_of.at(marker.basin) != 0) continue;
    label_of[marker.basin] = marker.label;
    cut.regions = std::max(cut.regions, marker.label);
  }
  DisjointSets sets(label_of.size());
  for (const Merge& merge : hierarchy.merges.span()) {
    const Label a = label_of[sets.find(merge.a)];
    const Label b = label_of[sets.find(merge.b)];
    if (a == 0 || b == 0) label_of[sets.join(merge.a, merge.b)] = a + b;
  }
  for (Label basin = 1; basin <= hierarchy.basins; ++basin) label_of[basin] = label_of[sets.find(basin)];
  return cut;
}

Cut split_off(const Cut& cut, const std::vector<Label>& basins) {
  Cut result = cut;
  std::vector<Label> members(cut.regions + std::size_t{1});
  for (const Label region : cut.region_of) ++members[region];
  for (const Label basin : basins) {
    // The last basin of a region keeps the region's number, so that no number goes unused.
    if (--members[cut.region_of.at(basin)] > 0) result.region_of[basin] = ++result.regions;
  }
  return result;
}

Image region_labels(const Image& basins, const Cut& cut, const Image& relief) {
  const auto basin_of = basins.samples<Label>();
  const Extent size = basins.size();
  const float* heights = relief.empty() ? nullptr : relief.samples<float>().data();
  return make_labels(basins, cut.regions, [&](std::int64_t voxel, std::span<Label> labels) {
    for (Label& label : labels) {
      label = heights && on_line(basin_of, cut, heights, size, size.voxel(voxel)) ? 0 : cut.region_of[basin_of[voxel]];
      ++voxel;
    }
  });
}

}  // namespace tessera
