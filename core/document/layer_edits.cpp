#include "core/document/layer_edits.hpp"

#include "core/document/reruns.hpp"

namespace tessera {

void rename_layer(Document& document, LayerId id, const std::string& name) {
  const Layer& layer = *document.find(id);
  if (name.empty() || name == layer.name) return;
  const Document::Gesture gesture(document, "Rename " + layer.name);
  Origin origin = layer.origin;
  origin.renamed = true;
  document.set({}, id, &Layer::origin, origin);
  document.set({}, id, &Layer::name, name);
}

LayerId duplicate_layer(Document& document, LayerId id) {
  std::vector<Layer> copies{*document.find(id)};
  Layer& copy = copies[0];
  const Document::Gesture gesture(document, "Duplicate " + copy.name);
  copy.source = copy.opened_id();
  copy.name += " copy";
  copy.display.visible = true;
  copy.origin.inputs = 0;
  copy.origin.file.reset();
  if (copy.is<Opened>()) copy.kind = Intensities(*copy.as<Intensities>());
  if (copy.is<HandLabels>() || copy.is<Strokes>() || copy.is<Samples>()) {
    copy.kind = Labelling(*copy.as<Labelling>());
    copy.origin = {};
  }
  if (copy.is_labels()) copy.as<Labelling>()->file.clear();
  name_apart(copies, copy.source, document.layers());
  return document.add(std::move(copy));
}

}  // namespace tessera
