#include "core/methods/strokes/enclosure.hpp"

#include <algorithm>
#include <climits>

namespace tessera::strokes {
namespace {

/// The first and the last background mark on each line of cells along one axis.
class Spans {
 public:
  Spans(Extent size, int axis, const std::vector<Mark>& marks) : lines_(size), axis_(axis) {
    lines_[axis] = 1;
    spans_.assign(lines_.count(), {INT_MAX, INT_MIN});
    for (const Mark& mark : marks) {
      if (mark.object != 0) continue;
      const Voxel cell = size.voxel(mark.cell);
      auto& [first, last] = spans_[line_of(cell)];
      first = std::min(first, cell[axis]);
      last = std::max(last, cell[axis]);
    }
  }

  bool hold(Voxel cell) const {
    const auto [first, last] = spans_[line_of(cell)];
    return first < cell[axis_] && cell[axis_] < last;
  }

 private:
  std::int64_t line_of(Voxel cell) const {
    cell[axis_] = 0;
    return lines_.offset(cell);
  }

  Extent lines_;
  int axis_;
  std::vector<std::pair<int, int>> spans_;
};

}  // namespace

std::vector<int> looped_cells(Extent size, const std::vector<Mark>& marks) {
  const std::array spans{Spans(size, 0, marks), Spans(size, 1, marks), Spans(size, 2, marks)};
  std::vector<bool> seen(size.count());
  std::vector<int> looped;
  const auto visit = [&](Voxel cell) {
    if (!size.contains(cell) || seen[size.offset(cell)]) return;
    seen[size.offset(cell)] = true;
    if (std::ranges::count_if(spans, [&](const Spans& along) { return along.hold(cell); }) >= 2)
      looped.push_back(static_cast<int>(size.offset(cell)));
  };
  for (const Mark& mark : marks) seen[mark.cell] = mark.object == 0;
  for (const Mark& mark : marks) visit(size.voxel(mark.cell));
  for (std::size_t next = 0; next < looped.size();) {
    const Voxel cell = size.voxel(looped[next++]);
    for (int face = 0; face < face_count; ++face) visit(across_face(cell, face));
  }
  std::ranges::sort(looped);
  return looped;
}

}  // namespace tessera::strokes
