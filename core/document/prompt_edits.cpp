#include "core/document/prompt_edits.hpp"

#include "core/document/frame_edits.hpp"
#include "core/document/frames.hpp"
#include "core/document/hand_edits.hpp"
#include "core/document/stroke_edits.hpp"
#include "core/image/dates.hpp"
#include "core/image/resample.hpp"

namespace tessera {
namespace {

/// How labels say that they were made. The second is for those that strokes have corrected since.
constexpr const char *prompted_method = "Objects from clicks", *corrected_method = "Objects from clicks and strokes";

Runs relabelled(Runs runs, Label label) {
  for (LabelRun& run : runs) run.label = label;
  return runs;
}

/// The voxels of some runs at which a uint16 layer passes a test.
template <class Test>
Runs where_layer(const Runs& runs, const Layer& layer, const Test& passes) {
  const Extent size = layer.image.size();
  const auto labels = layer.image.samples<std::uint16_t>();
  return runs_passing(runs, size, [&](Voxel at) { return passes(labels[size.offset(at)]); });
}

/// Whether it has a neighbour with its label along every axis.
bool is_in_solid(const Image& strokes, Voxel at) {
  const Extent size = strokes.size();
  const auto labels = strokes.samples<std::uint16_t>();
  const auto is_alike = [&](int face) {
    const Voxel next = across_face(at, face);
    return size.contains(next) && labels[size.offset(next)] == labels[size.offset(at)];
  };
  return std::ranges::all_of(std::array{0, 1, 2},
                             [&](int face) { return is_alike(face) || is_alike(opposite_face(face)); });
}

/// The range of the values at some places, widened by half of itself for those that were missed.
Interval values_along(std::span<const Vec3> places, const Image& scan) {
  Interval met{HUGE_VAL, -HUGE_VAL};
  for (const Vec3 place : places) {
    if (const auto at = voxel_at(scan, place))
      met = {std::fmin(met.low, scan.value(*at)), std::fmax(met.high, scan.value(*at))};
  }
  const double margin = (met.high - met.low) / 4;
  return {met.low - margin, met.high + margin};
}

/// The solid strokes of one label, and how they lie to a new stroke.
struct SolidStrokes {
  const Image& image;
  const Runs& runs;
  const std::vector<Vec3>& stroke;

  Vec3 place_of(Voxel at) const { return image.geometry().to_world(centre_of(at)); }
  bool is_nearer_than(Voxel at, double distance) const {
    const Vec3 place = place_of(at);
    return std::ranges::any_of(stroke, [&](Vec3 point) { return length(place - point) <= distance; });
  }

  /// What looks unlike everything under the stroke stays, and so still fences the object in.
  Runs alike_within(double reach, const Image& scan, Interval alike) const {
    return runs_passing(runs, image.size(), [&](Voxel at) {
      const double value = scan.value(at);
      return value >= alike.low && value <= alike.high && is_nearer_than(at, reach) && is_in_solid(image, at);
    });
  }

  /// A leak is then cut off whole, and the walk finds the border between.
  Runs on_side_of_stroke() const {
    Vec3 sum;
    for (const LabelRun& run : runs)
      sum = sum + (centre_of(image.size().voxel(run.first)) + Vec3{(run.count - 1) / 2.0, 0, 0}) * run.count;
    const Vec3 middle = image.geometry().to_world(sum * (1 / static_cast<double>(voxels_in(runs))));
    return runs_passing(runs, image.size(), [&](Voxel at) {
      return is_nearer_than(at, length(place_of(at) - middle)) && is_in_solid(image, at);
    });
  }
};

/// Places along a stroke at about this distance, however quickly it was drawn.
std::vector<Vec3> evenly_along(std::span<const Vec3> points, double apart) {
  std::vector<Vec3> places{points.front()};
  for (const Vec3 point : points) {
    while (length(point - places.back()) > apart) places.push_back(places.back() + unit(point - places.back()) * apart);
  }
  return places;
}

/// New shell for a stroke that has broken through the old: the voxels just beyond its reach that look unlike it.
Runs fence_around(const SolidStrokes& shell, double reach, const Image& scan, Interval alike) {
  const Extent size = scan.size();
  const Vec3 spacing = scan.geometry().spacing();
  const double beyond = reach + 2 * std::max({spacing.x, spacing.y, spacing.z});
  Runs under;
  for (const Vec3 place : shell.stroke) {
    if (const auto at = voxel_at(scan, place)) under.push_back({size.offset(*at), 1, Strokes::background});
  }
  if (under.empty()) return {};
  std::ranges::sort(under, {}, &LabelRun::first);
  const auto steps = [&](int axis) { return static_cast<int>(std::ceil(beyond / spacing[axis])); };
  const Box box = widened(box_around(under, size), {steps(0), steps(1), steps(2)}, size);
  Runs rows;
  for (int row = 0; row < box.size.y * box.size.z; ++row)
    rows.push_back({size.offset(box.outer({0, row % box.size.y, row / box.size.y})), box.size.x, Strokes::background});
  return runs_passing(rows, size, [&](Voxel at) {
    const double value = scan.value(at);
    return (value < alike.low || value > alike.high) && shell.image.value(at) == 0 &&
           shell.is_nearer_than(at, beyond) && !shell.is_nearer_than(at, reach);
  });
}

std::set<Label> labels_under(const Layer& by_hand, std::span<const Vec3> points) {
  std::set<Label> labels;
  for (const Vec3 point : points) {
    if (const auto at = voxel_at(by_hand.image, point)) labels.insert(static_cast<Label>(by_hand.image.value(*at)));
  }
  return labels;
}

void note_corrected(Document& document, const Layer& by_hand, const std::set<Label>& labels) {
  LabelStyles styles = by_hand.styles();
  for (auto& [label, style] : styles) {
    if (labels.contains(label) && style.making.method == prompted_method) style.making.method = corrected_method;
  }
  if (styles != by_hand.styles()) document.set({}, by_hand.id, &Labelling::styles, std::move(styles));
}

}  // namespace

void give_each_frame_its_labels(Document& document, LayerId source) {
  const Layer& by_hand = *document.assigned(source);
  if (!by_hand.label_frames())
    separate_frames(document, by_hand.id, home_frame(by_hand, document.find(source)->display.frame));
}

Label label_on_most_of(const Layer& by_hand, const Runs& voxels) {
  const auto labels = by_hand.image.samples<std::uint16_t>();
  std::map<Label, std::int64_t> counts;
  for (const LabelRun& run : voxels) {
    for (const Label label : labels.subspan(run.first, run.count)) ++counts[label];
  }
  const auto most =
      std::ranges::find_if(counts, [all = voxels_in(voxels)](const auto& entry) { return 2 * entry.second > all; });
  return most == counts.end() ? 0 : most->first;
}

std::int64_t accept_outline(Document& document, LayerId source, const Runs& outline, Label label) {
  const Document::Gesture gesture(document, "Accept");
  const Image& scan = document.find(source)->image;
  if (scan.frames() > 1 && !is_dated_series(scan)) give_each_frame_its_labels(document, source);
  const Runs free = where_layer(outline, *document.assigned(source), [](Label own) { return own == 0; });
  HandEdits edits(document, source);
  edits.claim(free, label);
  edits.credit({label}, prompted_method);
  return voxels_in(free);
}

std::int64_t accept_with_strokes(Document& document, LayerId source, const Runs& object, const Image& strokes,
                                 Label label) {
  const Document::Gesture gesture(document, "Accept");
  const Runs gained = where_layer(object, *document.assigned(source), [](Label own) { return own == 0; });
  accept_outline(document, source, gained, label);
  RunsByLabel seeds = runs_by_label(strokes);
  const Runs inside = where_layer(seeds[1], *document.assigned(source), [label](Label own) { return own == label; });
  // Where objects touch, neither's shell may lie in the other.
  const Runs outside = where_layer(seeds[2], *document.assigned(source), [](Label own) { return own == 0; });
  if (const Layer* earlier = document.strokes(source))
    add_strokes(document, source,
                relabelled(where_layer(gained, *earlier, [](Label own) { return own == Strokes::background; }), 0));
  add_strokes(document, source, relabelled(inside, label));
  add_strokes(document, source,
              relabelled(where_layer(outside, *document.strokes(source), [](Label own) { return own == 0; }),
                         Strokes::background));

  const Layer& layer = *document.strokes(source);
  std::map<int, Image> accepted = layer.as<Strokes>()->accepted;
  Image& in_frame = accepted[document.find(source)->display.frame];
  in_frame = in_frame.empty()
                 ? Image::zeros(label_type(label), strokes.size(), strokes.geometry())
                 : as_labels_up_to(in_frame.type() == SampleType::uint8 ? label : max_seed_label, in_frame);
  const Runs held = where_layer(object, *document.assigned(source), [label](Label own) { return own == label; });
  paint_runs(in_frame, relabelled(held, label));
  document.set({}, layer.id, &Strokes::accepted, std::move(accepted));
  return voxels_in(gained);
}

void make_way_for_stroke(Document& document, LayerId source, std::span<const Vec3> points, double reach, Label label) {
  const Layer* strokes = document.strokes(source);
  const Layer* by_hand = document.assigned(source);
  const auto is_prompted = [](const auto& entry) { return entry.second.making.method.starts_with(prompted_method); };
  if (!strokes || !by_hand || strokes->image.size().z == 1 || std::ranges::none_of(by_hand->styles(), is_prompted))
    return;
  const Image scan = document.find(source)->image.frame(document.find(source)->display.frame);
  const std::vector<Vec3> closely = evenly_along(points, reach / 16);
  const std::set<Label> crossed = labels_under(*by_hand, closely);
  const std::vector<Vec3> stroke = evenly_along(points, reach / 4);
  std::set<Label> touched = crossed;
  touched.insert(label);
  const Interval alike = values_along(closely, scan);
  Runs yielding;
  Runs fence;
  for (const auto& [other, runs] : runs_by_label(strokes->image)) {
    if (other == label || label == 0) continue;
    const SolidStrokes solid{strokes->image, runs, stroke};
    const Runs own = crossed.contains(other)        ? solid.on_side_of_stroke()
                     : other == Strokes::background ? solid.alike_within(reach, scan, alike)
                                                    : Runs();
    yielding.insert(yielding.end(), own.begin(), own.end());
    if (other == Strokes::background && !own.empty() && crossed.contains(label))
      fence = where_layer(fence_around(solid, reach, scan, alike), *by_hand, [](Label held) { return held == 0; });
  }
  std::ranges::sort(yielding, {}, &LabelRun::first);
  erase_runs(document, *strokes, yielding);
  if (!fence.empty()) add_strokes(document, source, fence);
  note_corrected(document, *document.assigned(source), touched);
}

Image with_untouched_objects(const Document& document, LayerId source, const Image& result, const Image& accepted) {
  const Layer* by_hand = document.assigned(source);
  const std::vector<double>& tightness = document.find(source)->marks().tightness;
  Runs cleared;
  Runs kept;
  RunsByLabel found;
  for (const auto& [label, runs] : by_hand ? runs_by_label(accepted) : RunsByLabel()) {
    if (by_hand->style(label).making.method != prompted_method ||
        tightness[std::min<std::size_t>(label, tightness.size()) - 1] != 0)
      continue;
    if (found.empty()) found = runs_by_label(result);
    std::ranges::copy(relabelled(found[label], 0), std::back_inserter(cleared));
    std::ranges::copy(runs, std::back_inserter(kept));
  }
  if (kept.empty()) return result;
  Image labels = accepted.type() > result.type() ? as_labels_up_to(max_seed_label, result) : result;
  paint_runs(labels, cleared);
  paint_runs(labels, kept);
  return labels;
}

}  // namespace tessera
