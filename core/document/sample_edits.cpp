#include "core/document/sample_edits.hpp"

#include "core/base/text.hpp"
#include "core/document/checking.hpp"
#include "core/document/new_layers.hpp"
#include "core/document/rasterise.hpp"
#include "core/document/repaint.hpp"
#include "core/labels/attribute_table.hpp"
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
  const LabelStyles mapped = classes_on_map(document, source);
  const auto known = std::ranges::find(mapped, name, [](const auto& one) { return one.second.name; });
  styles[number] = known == mapped.end() ? class_style(number, name) : LabelStyle{name, known->second.colour};
  document.set({}, layer.id, &Labelling::styles, std::move(styles));
  return number;
}

LabelStyles classes_on_map(const Document& document, LayerId source) {
  const auto is_measured = [](const Layer& layer) {
    return layer.attributes() && layer.attributes()->find("class_name");
  };
  const Layer* objects = topmost(document.family(source), is_measured);
  const Layer* map = !objects ? nullptr : topmost(document.family(source), [&](const Layer& layer) {
    return holds_classes(layer) && layer.origin.run != 0 && layer.origin.run == objects->origin.run;
  });
  return map ? map->styles() : LabelStyles();
}

const Layer* regions_to_sample(const Document& document, LayerId source) {
  const auto is_measured = [](const Layer& layer) {
    return layer.attributes() && !layer.attributes()->measures.empty();
  };
  const Layer* objects = topmost(document.family(source), is_measured);
  const Layer* regions = topmost(document.family(source), &Layer::is<RegionTree>);
  // Parcels that have been classified since are what the map is made of.
  const bool are_parcels = objects && !objects->attributes()->shapes.empty();
  return regions && !(are_parcels && objects->id > regions->id) ? regions : objects;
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
