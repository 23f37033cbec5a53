#include "core/document/stroke_edits.hpp"

#include "core/base/text.hpp"
#include "core/document/frame_edits.hpp"
#include "core/document/frames.hpp"
#include "core/document/hand_edits.hpp"
#include "core/document/new_layers.hpp"
#include "core/document/prompt_edits.hpp"
#include "core/document/reruns.hpp"

namespace tessera {
namespace {

LabelStyles styles_for_strokes(const Layer* by_hand) {
  LabelStyles styles;
  for (const auto& [label, style] : by_hand ? by_hand->styles() : LabelStyles())
    styles[label] = {style.name, style.colour};
  styles[Strokes::background] = {"Background", 0xE6E9EE};
  return styles;
}

const Layer& strokes_layer(Document& document, LayerId source) {
  if (!document.strokes(source)) document.add(blank_layer("Strokes", *document.find(source), Strokes(), {}));
  return *document.strokes(source);
}

/// What was accepted before, without the labels that have been emptied since, which start afresh.
/// A frame that was tracked counts as accepted, so that strokes can take its place.
Image still_accepted(const Layer& strokes, const Layer* by_hand, const Labels& result, int frame) {
  const std::map<int, Image>& all = strokes.as<Strokes>()->accepted;
  const LabelFrames* frames = by_hand ? by_hand->label_frames() : nullptr;
  const bool is_tracked = frames && !frames->keys.contains(frame);
  Image accepted = is_tracked ? by_hand->image : all.contains(frame) ? all.at(frame) : Image();
  if (accepted.empty() || !by_hand) return Image::zeros(SampleType::uint8, strokes.image.size());
  Runs gone = runs_of(accepted);
  const RunsByLabel found = is_tracked ? runs_by_label(result.image) : RunsByLabel();
  std::erase_if(gone, [&](const LabelRun& run) {
    return is_tracked ? found.contains(run.label) : by_hand->statistics().sums.of(run.label).voxels > 0;
  });
  for (LabelRun& run : gone) run.label = 0;
  if (!gone.empty()) paint_runs(accepted, gone);
  return accepted;
}

std::set<Label> labels_in(const Image& labels) {
  std::set<Label> present;
  for (const LabelRun& run : runs_of(labels)) present.insert(run.label);
  return present;
}

/// Before work on a second frame, the strokes and what was accepted from them stay behind in the first.
void leave_first_frame(Document& document, LayerId source, bool strokes_stay_too) {
  const Layer strokes = strokes_layer(document, source);
  const std::optional<int> earlier = frame_accepted_earlier(document, source);
  if (earlier)
    separate_frames(document, document.assigned(source)->id, *earlier,
                    labels_in(strokes.as<Strokes>()->accepted.at(*earlier)));
  const Layer* by_hand = document.assigned(source);
  if (!strokes_stay_too || strokes.label_frames() || !by_hand || !by_hand->label_frames()) return;
  separate_frames(document, strokes.id, home_frame(strokes, document.find(source)->display.frame),
                  labels_in(strokes.image));
}

}  // namespace

std::optional<int> frame_accepted_earlier(const Document& document, LayerId source) {
  const Layer* layer = document.strokes(source);
  const Layer* by_hand = document.assigned(source);
  if (!layer || !by_hand || by_hand->label_frames()) return {};
  const std::map<int, Image>& accepted = layer->as<Strokes>()->accepted;
  if (accepted.empty() || accepted.contains(document.find(source)->display.frame)) return {};
  return accepted.begin()->first;
}

void draw_stroke(Document& document, LayerId source, const Stroke& stroke, Label label) {
  const Document::Gesture gesture(document, label == 0 ? "Erase strokes" : "Stroke");
  if (label == 0 && !document.strokes(source)) return;
  add_strokes(document, source, stretches_under(stroke, document.find(source)->image, label));
}

void add_strokes(Document& document, LayerId source, const Runs& stretches) {
  const Document::Gesture gesture(document, "Stroke");
  leave_first_frame(document, source, true);
  const LayerId id = strokes_layer(document, source).id;
  if (LabelStyles styles = styles_for_strokes(document.assigned(source)); styles != document.find(id)->styles())
    document.set({}, id, &Labelling::styles, std::move(styles));
  repaint(document, *document.find(id), stretches);
}

double loosen_object(Document& document, LayerId source, Label label, double steps) {
  std::vector<double> tightness = document.find(source)->marks().tightness;
  tightness.resize(std::max<std::size_t>(tightness.size(), label + 1), tightness.back());
  const double own = std::clamp(tightness[label - 1] - steps, -most_tightness, most_tightness);
  tightness[label - 1] = own;
  while (tightness.size() > 1 && tightness.back() == tightness.end()[-2]) tightness.pop_back();
  if (tightness != document.find(source)->marks().tightness)
    document.set("Tightness", source, &Opened::tightness, tightness);
  return own;
}

std::optional<Labels> drawn_strokes(const Document& document, LayerId source) {
  const Layer* layer = document.strokes(source);
  if (!layer) return {};
  return drawn_strokes(*layer, document.assigned(source));
}

Labels drawn_strokes(const Layer& strokes, const Layer* by_hand) {
  Labels named = labels_of(strokes);
  named.styles = styles_for_strokes(by_hand);
  return named;
}

std::int64_t accept_result(Document& document, LayerId source, const Labels& result) {
  const Document::Gesture gesture(document, "Accept");
  leave_first_frame(document, source, false);
  const int frame = document.find(source)->display.frame;
  const LayerId id = strokes_layer(document, source).id;
  const Layer* by_hand = document.assigned(source);
  const Image before = still_accepted(*document.find(id), by_hand, result, frame);
  const Image after = with_untouched_objects(document, source, result.image, before);
  Runs changes = changes_between(before, after);
  if (by_hand) {
    const Extent size = before.size();
    const auto now = by_hand->image.samples<std::uint16_t>();
    changes = with_labels(before, [&](auto was) {
      return runs_passing(changes, size, [&](Voxel at) {
        const Label label = now[size.offset(at)];
        return label == 0 || label == was[size.offset(at)];
      });
    });
  }
  HandEdits edits(document, source);
  edits.take(changes, result.styles);
  std::set<Label> found;
  for (const LabelRun& run : changes) found.insert(run.label);
  edits.credit(found, "Objects from strokes");
  std::map<int, Image> accepted = document.find(id)->as<Strokes>()->accepted;
  accepted[frame] = after;
  document.set({}, id, &Strokes::accepted, std::move(accepted));
  return voxels_in(changes);
}

}  // namespace tessera
