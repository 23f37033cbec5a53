#pragma once

#include "core/labels/device_runs.hpp"
#include "core/methods/strokes/border.hpp"
#include "core/methods/strokes/groups.hpp"
#include "core/methods/strokes/level.hpp"
#include "core/methods/strokes/quality_control.hpp"
#include "core/methods/strokes/walks.hpp"

namespace tessera::strokes {

/// The objects' chances held to 0 to 1 and blurred, after a plane that is left for the background.
template <class Loops>
PlaneStack<Loops> evened(Loops& loops, Planes solved) {
  constexpr double sigma = 2.0 / 3;
  PlaneStack<Loops> stack(solved.size, solved.count + 1);
  const Planes probabilities = stack;
  for (int object = 1; object < probabilities.count; ++object) {
    const VolumeView<float> own = solved.plane(object - 1);
    auto held = generate<float>(loops, own.size,
                                [=] TESSERA_BODY(Voxel cell) { return unless_tiny(smaller(larger(own[cell], 0), 1)); });
    const auto all_smooth = blurred(loops, std::move(held), {sigma, sigma, sigma});
    const VolumeView<float> smooth = all_smooth;
    loops.each(own.size, [=] TESSERA_BODY(Voxel cell) { probabilities(cell, object) = smooth[cell]; });
  }
  return stack;
}

/// Gives the background, if there is one, the chance that the objects leave.
template <class Loops>
void leave_rest(Loops& loops, Planes probabilities, bool has_background) {
  loops.each(probabilities.size, [=] TESSERA_BODY(Voxel cell) {
    float rest = has_background ? 1 : 0;
    for (int object = 1; object < probabilities.count; ++object) rest -= probabilities(cell, object);
    probabilities(cell, 0) = larger(rest, 0);
  });
}

/// Brings each object's chances to where a half is its border, and notes in `doubts` those that no edge held.
template <class Loops>
std::vector<Survey> set_levels(Loops& loops, Planes probabilities, const Cells<Loops>& cells, const Solution& solution,
                               const std::vector<double>& tightness, Doubts& doubts) {
  constexpr double log_odds_in_step = 0.25;
  constexpr float faint_overlap = 0.85F;
  std::vector<Survey> surveys = survey_walks(loops, probabilities, cells.means, solution.marks);
  for (int object = 1; object < probabilities.count; ++object) {
    const Label label = solution.labels[object];
    const VolumeView<float> own = probabilities.plane(object);
    const bool shrunk = surveys[object].shrinkage() > 0;
    if (shrunk) doubts.estimated.push_back(label);
    if (shrunk && reweigh(loops, own, cells.means, surveys[object], cells.sides) > faint_overlap)
      doubts.faint.push_back(label);
    const double steps = tightness[std::min<std::size_t>(label, tightness.size()) - 1];
    if (steps != 0) discount(loops, own, static_cast<float>(std::exp(log_odds_in_step * steps)));
    if (shrunk) make_solid(loops, own, cells.marked, static_cast<Object>(object));
  }
  return surveys;
}

/// Writes the objects of one group. The rest of `labels` stays.
template <class T, class Loops>
void paint_objects(Loops& loops, const Border& border, const std::vector<Label>& by_object, VolumeView<T> labels) {
  const auto label_list = copy_of(loops, by_object);
  const Label* label_of = label_list.data;
  loops.each(border.grid.box.size, [=] TESSERA_BODY(Voxel inner) {
    const Voxel at = border.grid.box.outer(inner);
    if (const Object object = border.object_at(at); object != 0) labels[at] = static_cast<T>(label_of[object]);
  });
}

template <class T, class Loops>
void paint_strokes(Loops& loops, const Drawing& drawing, SampleView image, VolumeView<T> labels) {
  const Label background = drawing.background;
  for (const auto& shape : drawing.shapes) {
    paint<T>(loops, shape.second, labels.size, {}, labels, [=] TESSERA_BODY(LabelRun run, int i) {
      return run.label != background && has_value(image.at(run.first + i)) ? run.label : 0;
    });
  }
}

/// Clears the parts of some objects that hold none of their strokes. A ragged border leaves such specks between the
/// cells.
template <class T, class Loops>
void drop_islands(Loops& loops, const Drawing& group, const std::vector<Label>& objects, Box box,
                  VolumeView<T> labels) {
  if (objects.empty()) return;
  auto part = generate<T>(loops, box.size, [=] TESSERA_BODY(Voxel inner) { return labels[box.outer(inner)]; });
  const RunsByLabel shapes = shapes_from(loops, std::move(part), box.corner, labels.size);
  paint<T>(loops, islands_among(shapes, objects, group, labels.size), labels.size, {}, labels,
           [] TESSERA_BODY(LabelRun, int) { return 0; });
}

/// Finds the objects of one group after another.
template <class T, class Loops>
struct GroupFinder {
  Loops& loops;
  const Image& image;
  SampleView view;
  const Params& params;
  VolumeView<T> labels;
  Result& result;

  /// With `may_widen`, a sharp object that is cut off by the grid is looked for again on a wider one.
  void find(const Drawing& group, const Grid& grid, bool may_widen) {
    Solution solution{grid, labels_by_object(group), marks_on(grid, group, image.size())};
    const Cells<Loops> cells(loops, image, view, solution);
    auto solved = walk(loops, cells, solution, params.earlier, result.steps);
    const auto probabilities = evened(loops, solved);
    Doubts doubts;
    const auto surveys = set_levels(loops, probabilities, cells, solution, params.tightness, doubts);
    leave_rest(loops, probabilities, group.background != 0);
    const auto standings = standings_from(loops, probabilities);
    check_objects(read_back<Standing>(loops, standings), surveys, solution, image.size(), doubts);
    if (may_widen && has_sharp_object_cut(doubts)) return find(group, widened(grid, image), false);

    const Border border{view, image.size(), grid, cells.features, probabilities, cells.scales.data, standings};
    paint_objects<T>(loops, border, solution.labels, labels);
    paint_strokes<T>(loops, group, view, labels);
    drop_islands<T>(loops, group, doubts.estimated, grid.box, labels);
    add_doubts(doubts, result.doubts);
    solution.probabilities = to_image(loops, std::move(solved.volume), {});
    result.solutions.push_back(std::move(solution));
  }
};

template <class T, class Loops>
Result segment_into(const Image& image, const Drawing& drawing, const Params& params, Context& context) {
  Loops loops(context);
  const std::vector<Drawing> groups = separate_groups(drawing, image);
  std::int64_t floats = 0;
  for (const Drawing& group : groups) {
    const std::int64_t cells = grid_for(group, image).size.count();
    floats = std::max(floats, cells * (27 + 5 * image.channels() + 3 * std::ssize(group.shapes)));
  }
  Loops::require(4 * floats + 2 * std::int64_t{sizeof(T)} * image.size().count(), stored_bytes(image));

  Result result;
  auto labels = zeros<T>(loops, image.size());
  GroupFinder<T, Loops> finder{loops, image, loops.upload(image), params, labels, result};
  for (const Drawing& group : groups) finder.find(group, grid_for(group, image), true);
  // A grid that was widened may have covered the strokes of another group.
  if (groups.size() > 1) paint_strokes<T>(loops, drawing, finder.view, labels);
  result.labels = to_image(loops, std::move(labels), image.geometry());
  return result;
}

/// A `Segmenter` for the device of `Loops`.
template <class Loops>
Result segment(const Image& image, const Drawing& drawing, const Params& params, Context& context) {
  return labels_by_object(drawing).back() > 0xFF ? segment_into<Label, Loops>(image, drawing, params, context)
                                                 : segment_into<std::uint8_t, Loops>(image, drawing, params, context);
}

}  // namespace tessera::strokes
