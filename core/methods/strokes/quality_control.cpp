#include "core/methods/strokes/quality_control.hpp"

#include <algorithm>

namespace tessera::strokes {
namespace {

/// Whether a cell lies on a face of the grid that is not the image's.
bool is_at_cut(Voxel cell, const Grid& grid, Extent image_size) {
  for (int axis = 0; axis < 3; ++axis) {
    const int first = grid.box.corner[axis];
    if (cell[axis] == 0 && first > 0) return true;
    if (cell[axis] + 1 == grid.size[axis] && first + grid.box.size[axis] < image_size[axis]) return true;
  }
  return false;
}

}  // namespace

void check_objects(const std::vector<Standing>& standings, const std::vector<Survey>& surveys, const Solution& solution,
                   Extent image_size, Result& result) {
  std::vector<std::int64_t> cells(solution.labels.size());
  std::vector<bool> cut(solution.labels.size());
  for (std::int64_t i = 0; i < std::ssize(standings); ++i) {
    const Object winner = standings[i].winner;
    ++cells[winner];
    if (winner != 0 && is_at_cut(solution.grid.size.voxel(i), solution.grid, image_size)) cut[winner] = true;
  }
  for (std::size_t object = 1; object < cells.size(); ++object) {
    if (cut[object]) result.cut.push_back(solution.labels[object]);
    const Survey& survey = surveys[object];
    const bool is_mere_line = cells[object] < 3 * std::ranges::count(solution.marks, object, &Mark::object);
    if ((survey.looped.empty() && survey.hold < 0.5) || (is_mere_line && survey.hold < 0.8))
      result.collapsed.push_back(solution.labels[object]);
  }
}

}  // namespace tessera::strokes
