#include "core/document/layer.hpp"

#include "core/image/summary.hpp"

namespace tessera {

Grouping Grouping::of(std::shared_ptr<const Cut> chosen, std::vector<Label> split) {
  auto cut = split.empty() ? chosen : std::make_shared<const Cut>(split_off(*chosen, split));
  return {std::move(chosen), std::move(split), std::move(cut)};
}

void prepare_layer(Layer& layer, const Image& intensities, const std::stop_token& stop) {
  if (layer.is_labels()) {
    layer.sums = std::make_shared<const std::vector<LabelSums>>(sum_labels(layer.image, intensities, stop));
  } else {
    layer.display.window = default_window(layer.image);
  }
}

Interval default_window(const Image& image) {
  if (image.metadata().window) return *image.metadata().window;
  if (image.metadata().colour && image.type() == SampleType::uint8) return {0, 255};
  if (const Interval most = percentiles(image, 0.001, 0.999); most.high > most.low) return most;
  const Summary all = summarise(image);
  return all.max > all.min ? Interval{all.min, all.max} : Interval{all.min - 1, all.min + 1};
}

Image layer_voxels(const Layer& layer) {
  return layer.grouping.cut ? region_labels(layer.image, *layer.grouping.cut, layer.relief) : layer.image;
}

std::vector<LabelSums> layer_sums(const Layer& layer) {
  if (!layer.sums) return {};
  if (!layer.grouping.cut) return *layer.sums;
  std::vector<LabelSums> sums(layer.grouping.cut->regions + std::size_t{1});
  for (Label basin = 1; basin < layer.sums->size(); ++basin) sums[layer.shown(basin)] += (*layer.sums)[basin];
  sums[0] = {};
  return sums;
}

Label label_at(const Layer& layer, Vec3 world) {
  const Voxel at = nearest_voxel(layer.image.geometry().to_world.inverse()(world));
  return layer.image.size().contains(at) ? layer.shown(static_cast<Label>(layer.image.value(at))) : 0;
}

}  // namespace tessera
