#pragma once

#include <algorithm>
#include <set>

#include "core/compute/convolution.hpp"
#include "core/image/device_image.hpp"
#include "core/labels/device_runs.hpp"
#include "core/methods/strokes/border.hpp"
#include "core/methods/strokes/strokes.hpp"
#include "core/methods/strokes/walker.hpp"

namespace tessera::strokes {

template <class Loops>
Volume<Loops, Object> marked_cells(Loops& loops, Extent size, const std::vector<Mark>& marks) {
  auto all = generate<Object>(loops, size, [] TESSERA_BODY(Voxel) { return unmarked; });
  const auto mark_list = copy_of(loops, marks);
  const Mark* listed = mark_list.data;
  Object* marked = all.data;
  loops.each(mark_list.size, [=] TESSERA_BODY(Voxel at) { marked[listed[at.x].cell] = listed[at.x].object; });
  return all;
}

/// The walker's links. A longer side of a cell carries less, as it would of heat.
template <class Loops>
PlaneStack<Loops> links_between(Loops& loops, Planes features, const Grid& grid, Vec3 voxel) {
  PlaneStack<Loops> stack = likeness(loops, features, 0.7F, 0.0005F);
  const Vec3 sides{voxel.x * grid.factor.x, voxel.y * grid.factor.y, voxel.z * grid.factor.z};
  const double finest = std::min({sides.x, sides.y, grid.size.z > 1 ? sides.z : sides.x});
  for (int axis = 0; axis < 3; ++axis) {
    const VolumeView<float> links = stack.plane(axis);
    const auto share = static_cast<float>(finest * finest / (sides[axis] * sides[axis]));
    loops.each(links.size, [=] TESSERA_BODY(Voxel cell) { links[cell] *= share; });
  }
  return stack;
}

/// Fills `probabilities` with what an earlier solution found for a label, and with 0 where it found nothing.
template <class Loops>
void guess(Loops& loops, const Solution* earlier, Label label, const Grid& grid, VolumeView<float> probabilities) {
  const float* known = nullptr;
  const Grid old = earlier ? earlier->grid : Grid();
  if (earlier && std::ranges::count(earlier->labels, label) > 0) {
    const auto object = std::ranges::find(earlier->labels, label) - earlier->labels.begin();
    known = static_cast<const float*>(loops.upload(earlier->probabilities).data) + (object - 1) * old.size.count();
  }
  loops.each(grid.size, [=] TESSERA_BODY(Voxel cell) {
    const Voxel there = old.cell_of(grid.first_voxel(cell));
    probabilities[cell] = known && old.size.contains(there) ? known[old.size.offset(there)] : 0;
  });
}

/// The objects' chances held to 0 to 1 and blurred, after those of the background, which has the rest if there is one.
template <class Loops>
PlaneStack<Loops> evened(Loops& loops, Planes solved, bool has_background) {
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
  loops.each(probabilities.size, [=] TESSERA_BODY(Voxel cell) {
    float rest = has_background ? 1 : 0;
    for (int object = 1; object < probabilities.count; ++object) rest -= probabilities(cell, object);
    probabilities(cell, 0) = larger(rest, 0);
  });
  return stack;
}

template <class T, class Loops>
Image labels_from(Loops& loops, const Border& border, const Drawing& drawing, const Image& image) {
  const auto label_list = copy_of(loops, labels_by_object(drawing));
  const Label* label_of = label_list.data;
  auto all = zeros<T>(loops, image.size());
  const VolumeView<T> labels = all;
  loops.each(border.grid.box.size, [=] TESSERA_BODY(Voxel inner) {
    const Voxel at = border.grid.box.outer(inner);
    if (const Object object = border.object_at(at); object != 0) labels[at] = static_cast<T>(label_of[object]);
  });
  const Label background = drawing.background;
  for (const auto& shape : drawing.shapes) {
    paint<T>(loops, shape.second, image.size(), {}, labels, [=] TESSERA_BODY(LabelRun run, int i) {
      return run.label != background && has_value(border.image.at(run.first + i)) ? run.label : 0;
    });
  }
  return to_image(loops, std::move(all), image.geometry());
}

/// The labels that win cells on those faces of the grid that are not the image's.
inline std::vector<Label> labels_cut(const std::vector<Standing>& standings, const Solution& solution,
                                     Extent image_size) {
  const Grid& grid = solution.grid;
  std::set<Label> cut;
  for (std::int64_t i = 0; i < std::ssize(standings); ++i) {
    for (int axis = 0; axis < 3 && standings[i].winner != 0; ++axis) {
      const int place = grid.size.voxel(i)[axis];
      const int first = grid.box.corner[axis];
      if ((place == 0 && first > 0) || (place + 1 == grid.size[axis] && first + grid.box.size[axis] < image_size[axis]))
        cut.insert(solution.labels[standings[i].winner]);
    }
  }
  return {cut.begin(), cut.end()};
}

/// A `Segmenter` for the device of `Loops`.
template <class Loops>
Result segment(const Image& image, const Drawing& drawing, const Solution* earlier, Context& context) {
  Loops loops(context);
  Result result{{}, {grid_for(drawing, image), labels_by_object(drawing)}};
  const Grid grid = result.solution.grid;
  const std::vector<Label>& labels = result.solution.labels;
  const int objects = static_cast<int>(labels.size()) - 1;
  const std::int64_t label_bytes = labels.back() > 0xFF ? 4 : 1;
  Loops::require(
      4 * grid.size.count() * (16 + 2 * image.channels() + 3 * objects) + 2 * label_bytes * image.size().count(),
      stored_bytes(image));

  const SampleView view = loops.upload(image);
  const std::vector<Mark> marks = marks_on(grid, drawing, image.size());
  auto features = cell_means(loops, view, image.size(), grid);
  const auto scales = copy_of(loops, rescale(loops, features, marks));
  for (int pass = 0; pass < 4; ++pass) features = denoised(loops, features);

  const auto links = links_between(loops, features, grid, voxel_sides(image).lengths);
  const auto marked = marked_cells(loops, grid.size, marks);
  Walker<Loops> walker(loops, links, marked);
  PlaneStack<Loops> solved(grid.size, objects);
  for (int object = 1; object <= objects; ++object) {
    context.report("Following the strokes", (object - 1.0) / objects);
    guess(loops, earlier, labels[object], grid, solved.plane(object - 1));
    const auto own_marks = std::ranges::count(marks, static_cast<Object>(object), &Mark::object);
    result.steps += walker.solve(static_cast<Object>(object), own_marks + 1, solved.plane(object - 1));
  }

  const auto probabilities = evened(loops, solved, drawing.background != 0);
  const auto standings = standings_from(loops, probabilities);
  const Border border{view, image.size(), grid, features, probabilities, scales.data, standings};
  result.labels = label_bytes == 1 ? labels_from<std::uint8_t>(loops, border, drawing, image)
                                   : labels_from<Label>(loops, border, drawing, image);
  result.cut = labels_cut(read_back<Standing>(loops, standings), result.solution, image.size());
  result.solution.probabilities = to_image(loops, std::move(solved.volume), {});
  return result;
}

}  // namespace tessera::strokes
