#include "core/document/workspace.hpp"

namespace tessera {
namespace {

/// Runs in older files know their image only by its name.
LayerId source_named(const std::string& name, const std::vector<Layer>& layers) {
  const auto found =
      std::ranges::find_if(layers, [&](const Layer& layer) { return layer.source == 0 && layer.name == name; });
  return found == layers.end() ? 0 : found->id;
}

}  // namespace

std::map<LayerId, LayerId> renumber(Workspace& workspace, LayerId first) {
  std::map<LayerId, LayerId> ids;
  for (const Layer& layer : workspace.layers) ids[layer.id] = first++;
  const auto now = [&](LayerId old) { return ids.contains(old) ? ids.at(old) : 0; };
  std::map<LayerId, Viewing> viewing;
  for (Layer& layer : workspace.layers) {
    if (layer.source == 0) viewing[now(layer.id)] = workspace.viewing[layer.id];
    layer.id = now(layer.id);
    layer.source = now(layer.source);
    if (auto* values = layer.as<Intensities>()) values->copy_of = now(values->copy_of);
    if (auto* labels = layer.as<Labelling>()) {
      Statistics statistics = *labels->statistics;
      statistics.of.layer = now(statistics.of.layer);
      labels->statistics = std::make_shared<const Statistics>(std::move(statistics));
    }
    if (auto* opened = layer.as<Opened>()) {
      // One whose layer had been closed must not pass to another.
      for (Measurement& one : opened->measurements) {
        if (one.layer != 0) one.layer = now(one.layer) != 0 ? now(one.layer) : -1;
      }
    }
  }
  for (PastRun& run : workspace.runs)
    run.source = run.source != 0 ? now(run.source) : source_named(run.image, workspace.layers);
  workspace.viewing = std::move(viewing);
  workspace.current = now(workspace.current);
  return ids;
}

}  // namespace tessera
