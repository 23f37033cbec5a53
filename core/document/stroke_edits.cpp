#include "core/document/stroke_edits.hpp"

#include "core/base/text.hpp"
#include "core/document/hand_edits.hpp"
#include "core/document/new_layers.hpp"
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
Image still_accepted(const Layer& strokes, const Layer* by_hand) {
  Image accepted = strokes.as<Strokes>()->accepted;
  if (accepted.empty() || !by_hand) return Image::zeros(SampleType::uint8, strokes.image.size());
  Runs gone = runs_of(accepted);
  std::erase_if(gone, [&](const LabelRun& run) { return by_hand->statistics().sums.of(run.label).voxels > 0; });
  for (LabelRun& run : gone) run.label = 0;
  if (!gone.empty()) paint_runs(accepted, gone);
  return accepted;
}

/// Plain, hidden labels that hold what a layer has now, measured on one frame.
Layer copy_for_frame(const Layer& layer, Labels labels, Layer source, int frame) {
  source.display.frame = frame;
  labels.making = {SegmentAlgorithm::Type::manual};
  Layer copy = label_layer(text("{}, frame {}", layer.name, frame + 1), std::move(labels), measured_on(source));
  copy.source = layer.source;
  copy.display.visible = false;
  return copy;
}

void erase_labels(Document& document, const Layer& layer, const std::function<bool(Label)>& is_erased) {
  Runs runs = runs_of(layer.image);
  std::erase_if(runs, [&](const LabelRun& run) { return !is_erased(run.label); });
  erase_runs(document, layer, std::move(runs));
}

/// Leaves the strokes as they are.
void set_frame_aside(Document& document, LayerId source, int frame) {
  const Layer strokes = *document.strokes(source);
  const Layer opened = *document.find(source);
  const Layer* by_hand = document.assigned(source);
  std::vector<Layer> copies{copy_for_frame(strokes, drawn_strokes(strokes, by_hand), opened, frame)};
  if (by_hand) copies.push_back(copy_for_frame(*by_hand, labels_of(*by_hand), opened, frame));
  name_apart(copies, source, document.layers());
  for (Layer& copy : copies) document.add(std::move(copy));
  document.set({}, strokes.id, &Strokes::accepted, {});
  if (!document.assigned(source)) return;

  const RunsByLabel objects = runs_by_label(strokes.as<Strokes>()->accepted);
  erase_labels(document, *document.assigned(source), [&](Label label) { return objects.contains(label); });
  Layer measured = *document.assigned(source);
  if (measured.statistics().of.layer != source) return;
  measure_layer(measured, measured_on(opened));
  document.set({}, measured.id, &Labelling::statistics, measured.as<Labelling>()->statistics);
}

}  // namespace

std::optional<int> frame_accepted_earlier(const Document& document, LayerId source) {
  const Layer* layer = document.strokes(source);
  if (!layer || layer->as<Strokes>()->accepted.empty()) return {};
  const std::optional<int> frame = layer->as<Strokes>()->accepted_frame;
  return frame == document.find(source)->display.frame ? std::nullopt : frame;
}

void draw_stroke(Document& document, LayerId source, const Stroke& stroke, Label label) {
  const Document::Gesture gesture(document, label == 0 ? "Erase strokes" : "Stroke");
  if (label == 0 && !document.strokes(source)) return;
  if (const auto frame = frame_accepted_earlier(document, source)) {
    set_frame_aside(document, source, *frame);
    erase_labels(document, *document.strokes(source), [](Label) { return true; });
  }
  const LayerId id = strokes_layer(document, source).id;
  if (LabelStyles styles = styles_for_strokes(document.assigned(source)); styles != document.find(id)->styles())
    document.set({}, id, &Labelling::styles, std::move(styles));
  const Layer& layer = *document.find(id);
  repaint(document, layer, stretches_under(stroke, layer.image, label));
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
  if (const auto frame = frame_accepted_earlier(document, source)) set_frame_aside(document, source, *frame);
  const LayerId id = strokes_layer(document, source).id;
  const Layer* by_hand = document.assigned(source);
  const Image before = still_accepted(*document.find(id), by_hand);
  Runs changes = changes_between(before, result.image);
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
  document.set({}, id, &Strokes::accepted, result.image);
  document.set({}, id, &Strokes::accepted_frame, measured_on(*document.find(source)).frame);
  return voxels_in(changes);
}

}  // namespace tessera
