#include "core/methods/strokes/quality_control.hpp"

#include <algorithm>

#include "core/labels/run_components.hpp"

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
                   Extent image_size, Doubts& doubts) {
  std::vector<std::int64_t> cells(solution.labels.size());
  std::vector<bool> cut(solution.labels.size());
  const Extent size = solution.grid.size;
  for (std::int64_t row = 0; row < size.rows(); ++row) {
    Voxel cell = size.row_start(row);
    for (const Standing& standing : std::span(standings).subspan(row * size.x, size.x)) {
      if (standing.winner != 0) ++cells[standing.winner];
      if (standing.winner != 0 && is_at_cut(cell, solution.grid, image_size)) cut[standing.winner] = true;
      ++cell.x;
    }
  }
  for (std::size_t object = 1; object < cells.size(); ++object) {
    if (cut[object]) doubts.cut.push_back(solution.labels[object]);
    const Survey& survey = surveys[object];
    const std::int64_t marked = std::ranges::count(solution.marks, object, &Mark::object);
    // A solid core, as prompts leave, is rightly most of its object.
    const bool is_mere_line = cells[object] < 3 * marked && marked < 12L * std::max({size.x, size.y, size.z});
    if ((survey.looped.empty() && survey.hold < 0.5) || (is_mere_line && survey.hold < 0.8))
      doubts.collapsed.push_back(solution.labels[object]);
  }
}

bool has_sharp_object_cut(const Doubts& doubts) {
  return std::ranges::any_of(doubts.cut, [&](Label label) { return std::ranges::count(doubts.estimated, label) == 0; });
}

void add_doubts(const Doubts& added, Doubts& to) {
  for (const auto kind : {&Doubts::cut, &Doubts::estimated, &Doubts::faint, &Doubts::collapsed}) {
    std::ranges::copy(added.*kind, std::back_inserter(to.*kind));
    std::ranges::sort(to.*kind);
  }
}

Runs islands_among(const RunsByLabel& shapes, const std::vector<Label>& objects, const Drawing& drawing, Extent grid) {
  Runs islands;
  for (const Label object : objects) {
    if (!shapes.contains(object)) continue;
    const Runs& strokes = drawing.shapes.at(object);
    const auto holds_stroke = [&](const LabelRun& run) {
      const auto after = std::ranges::lower_bound(strokes, run.first + run.count, {}, &LabelRun::first);
      return after != strokes.begin() && after[-1].first + after[-1].count > run.first;
    };
    for (const Runs& part : components_of(shapes.at(object), grid)) {
      if (std::ranges::none_of(part, holds_stroke)) islands.insert(islands.end(), part.begin(), part.end());
    }
  }
  return islands;
}

}  // namespace tessera::strokes
