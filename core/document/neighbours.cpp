#include "core/document/neighbours.hpp"

#include <algorithm>

#include "core/image/crop.hpp"

namespace tessera {
namespace {

/// The share of `map` that lies in the box around `other`.
double share_covered(const Image& map, const Image& other) {
  const auto area = area_around(corners_of(rectangle_of({{}, other.size()}, other.size()), other), map);
  return area ? static_cast<double>(box_of(*area, map.size()).size.count()) / static_cast<double>(map.size().count())
              : 0;
}

}  // namespace

std::vector<const Layer*> neighbours_of(const Document& document, const Layer& source) {
  std::vector<const Layer*> found;
  const Geometry& own = source.image.geometry();
  for (const Layer& layer : document.layers()) {
    const Geometry& other = layer.image.geometry();
    const bool same_system = own.space == Space::map && other.space == Space::map && own.crs == other.crs;
    const bool foreign = layer.id != source.id && layer.source != source.id;
    const bool plain = layer.is<Intensities>() ? layer.display.overlay == Overlay::blend
                                               : layer.is_plain_labels() || layer.is<RegionTree>();
    if (same_system && foreign && plain && layer.display.visible && share_covered(source.image, layer.image) > 0)
      found.push_back(&layer);
  }
  return found;
}

std::vector<const Layer*> with_neighbours(std::vector<const Layer*> own, const std::vector<const Layer*>& neighbours) {
  if (own.empty() || neighbours.empty()) return own;
  const Layer& source = *own.front();
  const auto height = [&](const Layer* layer) {
    const bool foreign = std::ranges::count(neighbours, layer) > 0;
    if (layer->is_labels()) return foreign ? 4 : 5;
    if (!foreign) return layer == &source ? 1 : 3;
    return share_covered(source.image, layer->image) > 0.9 ? 0 : 2;
  };
  own.insert(own.end(), neighbours.begin(), neighbours.end());
  std::ranges::stable_sort(own, {}, height);
  return own;
}

}  // namespace tessera
