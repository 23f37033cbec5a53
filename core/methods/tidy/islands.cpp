#include "core/methods/tidy/islands.hpp"

#include <algorithm>

#include "core/labels/components.hpp"

namespace tessera::tidy {
std::vector<Runs> islands_of(const Runs& runs, Extent grid) {
  const Box box = box_around(runs, grid);
  const Components parts(bits_of(runs, box, grid));
  const std::vector<std::int64_t> sizes = parts.sizes();
  std::vector<std::pair<std::int64_t, Runs>> by_size(parts.count());
  for (std::int64_t row = 0; row < box.size.rows(); ++row) {
    const std::int64_t start = grid.offset(box.outer(box.size.row_start(row)));
    for (const auto& [begin, end, part] : parts.runs(row)) {
      by_size[part].first = sizes[part];
      by_size[part].second.push_back({start + begin, end - begin, runs[0].label});
    }
  }
  std::ranges::stable_sort(by_size, std::greater(), &std::pair<std::int64_t, Runs>::first);
  std::vector<Runs> islands;
  for (auto& island : by_size) islands.push_back(std::move(island.second));
  return islands;
}

Runs covered_by(const Runs& runs, const Runs& others, Extent grid, bool covered) {
  const Box box = box_around(runs, grid);
  const BitVolume own = bits_of(runs, box, grid);
  const BitVolume bare = without(own, bits_of(clipped(others, box, grid), box, grid));
  return runs_of(covered ? without(own, bare) : bare, box.corner, grid, runs[0].label);
}

}  // namespace tessera::tidy
