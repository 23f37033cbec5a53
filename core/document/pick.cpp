#include "core/document/pick.hpp"

#include <ranges>

namespace tessera {

std::optional<Pick> pick_at(const std::vector<const Layer*>& layers, Vec3 world) {
  for (const Layer* layer : std::views::reverse(layers)) {
    if (!layer->is_labels() || layer->is<Strokes>() || layer->is<Samples>() || !layer->display.visible) continue;
    const Label label = label_at(*layer, world);
    if (label != 0 && layer->style(label).visible) return Pick{layer->id, label};
  }
  return {};
}

}  // namespace tessera
