#include "core/document/sample_edits.hpp"

#include "core/base/text.hpp"
#include "core/document/new_layers.hpp"
#include "core/document/rasterise.hpp"
#include "core/document/repaint.hpp"
#include "core/labels/land_cover.hpp"

namespace tessera {
namespace {

Runs runs_around(Voxel at, Extent size) { return runs_filling(widened({at, {1, 1, 1}}, {1, 1, 0}, size), size, 0); }

}  // namespace

Label class_called(Document& document, LayerId source, const std::string& name) {
  const Document::Gesture gesture(document, "New class");
  if (!document.samples(source))
    document.add(blank_layer("Samples", *document.find(source), Samples(), {.opacity = 0.8}));
  const Layer& layer = *document.samples(source);
  LabelStyles styles = layer.styles();
  for (const auto& [number, style] : styles) {
    if (in_lower_case(style.name) == in_lower_case(name)) return number;
  }
  const Label number = styles.empty() ? 1 : styles.rbegin()->first + 1;
  styles[number] = class_style(number, name);
  document.set({}, layer.id, &Labelling::styles, std::move(styles));
  return number;
}

const Layer* regions_to_sample(const Document& document, LayerId source) {
  return topmost(document.family(source), &Layer::is<RegionTree>);
}

void mark_sample(Document& document, LayerId source, Voxel at, Label class_number) {
  const Layer& samples = *document.samples(source);
  const Layer* regions = regions_to_sample(document, source);
  Runs runs = runs_around(at, samples.image.size());
  if (regions) {
    const Label region = regions->shown()(static_cast<Label>(regions->image.value(at)));
    if (region == 0) return;
    runs = stretches_of(*regions, {{region, 1}});
  }
  for (LabelRun& run : runs) run.label = class_number;
  const Document::Gesture gesture(document, class_number == 0 ? "Remove sample" : "Sample");
  repaint(document, samples, runs);
}

}  // namespace tessera
