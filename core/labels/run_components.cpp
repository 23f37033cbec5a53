#include "core/labels/run_components.hpp"

#include <algorithm>

#include "core/compute/union_find.hpp"

namespace tessera {

std::vector<Runs> components_of(std::span<const LabelRun> runs, Extent grid) {
  // The rows before a run's own that touch it, as steps in y and z.
  constexpr std::array<std::array<int, 2>, 5> earlier_rows{{{0, 0}, {-1, 0}, {1, -1}, {0, -1}, {-1, -1}}};
  std::array<std::uint32_t, earlier_rows.size()> cursors{};
  DisjointSets sets(runs.size());
  RunPlaces places(grid);
  for (std::uint32_t own = 0; own < runs.size(); ++own) {
    const Voxel at = places.of(runs[own]);
    for (std::size_t row = 0; row < earlier_rows.size(); ++row) {
      const Voxel start{std::max(at.x - 1, 0), at.y + earlier_rows[row][0], at.z + earlier_rows[row][1]};
      if (!grid.contains(start)) continue;
      const std::int64_t first = grid.offset(start);
      const std::int64_t last = grid.offset({std::min(at.x + runs[own].count, grid.x - 1), start.y, start.z});
      std::uint32_t& cursor = cursors[row];
      while (runs[cursor].first + runs[cursor].count <= first) ++cursor;
      for (std::uint32_t other = cursor; other < own && runs[other].first <= last; ++other) sets.join(own, other);
    }
  }
  const auto [component_of, count] = std::move(sets).number();
  std::vector<Runs> components(count);
  for (std::size_t i = 0; i < runs.size(); ++i) components[component_of[i]].push_back(runs[i]);
  return components;
}

}  // namespace tessera
