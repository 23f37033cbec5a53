#include "core/document/prompt_edits.hpp"

#include "core/document/frame_edits.hpp"
#include "core/document/frames.hpp"
#include "core/document/hand_edits.hpp"
#include "core/document/stroke_edits.hpp"
#include "core/image/dates.hpp"

namespace tessera {
namespace {

constexpr const char* prompted_method = "Objects from clicks";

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

}  // namespace

std::int64_t accept_outline(Document& document, LayerId source, const Runs& outline, Label label) {
  const Document::Gesture gesture(document, "Accept");
  const Layer& scan = *document.find(source);
  if (scan.image.frames() > 1 && !is_dated_series(scan.image) && !document.assigned(source)->label_frames())
    separate_frames(document, document.assigned(source)->id,
                    home_frame(*document.assigned(source), scan.display.frame));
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
  paint_runs(in_frame, relabelled(gained, label));
  document.set({}, layer.id, &Strokes::accepted, std::move(accepted));
  return voxels_in(gained);
}

void make_way_for_stroke(Document& document, LayerId source, std::span<const Vec3> points, double reach, Label label) {
  const Layer* strokes = document.strokes(source);
  const Layer* by_hand = document.assigned(source);
  const auto is_prompted = [](const auto& entry) { return entry.second.making.method == prompted_method; };
  if (!strokes || !by_hand || strokes->image.size().z == 1 || std::ranges::none_of(by_hand->styles(), is_prompted))
    return;
  const Image& image = strokes->image;
  const Affine& to_world = image.geometry().to_world;
  std::vector<Vec3> sparse{points.front()};
  for (const Vec3 point : points) {
    if (length(point - sparse.back()) > reach / 4) sparse.push_back(point);
  }
  Runs others = runs_of(image);
  std::erase_if(others, [&](const LabelRun& run) { return run.label == label; });
  const auto gives_way = [&](Voxel at) {
    const Vec3 place = to_world(centre_of(at));
    return std::ranges::any_of(sparse, [&](Vec3 point) { return length(place - point) <= reach; }) &&
           is_in_solid(image, at);
  };
  erase_runs(document, *strokes, runs_passing(others, image.size(), gives_way));
}

}  // namespace tessera
