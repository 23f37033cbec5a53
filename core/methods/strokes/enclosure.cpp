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

/// The stretch of one edge of a 2D grid that closes the loops which run off it: from where they leave to where they
/// come back, or else to the nearer corner. It is empty if none does.
std::pair<int, int> closing_stretch(Extent size, int axis, int place, const std::vector<Mark>& marks) {
  const int along = 1 - axis;
  std::vector<int> touches;
  for (const Mark& mark : marks) {
    if (mark.object == 0 && size.voxel(mark.cell)[axis] == place) touches.push_back(size.voxel(mark.cell)[along]);
  }
  if (touches.empty()) return {0, 0};
  const int begin = touches.front();
  const int end = touches.back() + 1;
  if (end - begin > std::ssize(touches)) return {begin, end};
  return begin < size[along] - end ? std::pair(0, end) : std::pair(begin, size[along]);
}

/// A grid's margin keeps strokes off its edges, except where the image ends. In a volume, another view has the loop.
std::vector<Mark> closed_along_edges(Extent size, const std::vector<Mark>& marks) {
  std::vector<Mark> closed = marks;
  for (int edge = 0; edge < 4 && size.z == 1; ++edge) {
    const int axis = edge / 2;
    Voxel cell;
    cell[axis] = edge % 2 * (size[axis] - 1);
    const auto [begin, end] = closing_stretch(size, axis, cell[axis], marks);
    for (cell[1 - axis] = begin; cell[1 - axis] < end; ++cell[1 - axis])
      closed.push_back({static_cast<int>(size.offset(cell)), 0});
  }
  return closed;
}

}  // namespace

std::vector<int> looped_cells(Extent size, const std::vector<Mark>& marks) {
  const std::vector<Mark> closed = closed_along_edges(size, marks);
  const std::array spans{Spans(size, 0, closed), Spans(size, 1, closed), Spans(size, 2, closed)};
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
