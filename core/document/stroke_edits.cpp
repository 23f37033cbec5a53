#include "core/document/stroke_edits.hpp"

#include "core/document/hand_edits.hpp"
#include "core/document/new_layers.hpp"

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
  std::erase_if(gone, [&](const Stretch& run) { return by_hand->statistics().sums.of(run.label).voxels > 0; });
  for (Stretch& run : gone) run.label = 0;
  if (!gone.empty()) paint_runs(accepted, gone);
  return accepted;
}

}  // namespace

void draw_stroke(Document& document, LayerId source, const Stroke& stroke, Label label) {
  const Document::Gesture gesture(document, label == 0 ? "Erase strokes" : "Stroke");
  if (label == 0 && !document.strokes(source)) return;
  const LayerId id = strokes_layer(document, source).id;
  if (LabelStyles styles = styles_for_strokes(document.assigned(source)); styles != document.find(id)->styles())
    document.set({}, id, &Labelling::styles, std::move(styles));
  const Layer& layer = *document.find(id);
  if (auto command = repaint(layer, stretches_under(stroke, layer.image, label)))
    document.apply({}, std::move(command));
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
  for (const Stretch& run : changes) found.insert(run.label);
  edits.credit(found, "Objects from strokes");
  document.set({}, id, &Strokes::accepted, result.image);
  return voxels_in(changes);
}

}  // namespace tessera
