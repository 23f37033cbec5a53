#include "core/document/pick.hpp"

#include <ranges>

#include "core/labels/runs.hpp"

namespace tessera {

std::optional<Pick> pick_at(const std::vector<const Layer*>& layers, Vec3 world) {
  for (const Layer* layer : std::views::reverse(layers)) {
    if (!layer->is_labels() || layer->is<Strokes>() || layer->is<Samples>() || !layer->display.visible) continue;
    const Label label = label_at(*layer, world);
    if (label != 0 && layer->style(label).visible) return Pick{layer->id, label};
  }
  return {};
}

std::optional<std::pair<Pick, Vec3>> pick_along(const std::vector<const Layer*>& layers, Vec3 from, Vec3 direction) {
  std::vector<const Layer*> surfaces = layers;
  std::erase_if(surfaces, [](const Layer* layer) { return !layer->is_labels() || !layer->display.surface; });
  if (surfaces.empty()) return {};
  const Image& grid = surfaces[0]->image;
  const Affine& to_world = grid.geometry().to_world;
  const Vec3 corner = to_world({-1, -1, -1});
  const Vec3 opposite = to_world(centre_of({grid.size().x, grid.size().y, grid.size().z}));
  const double reach = length(opposite - corner);
  const double nearest = dot((corner + opposite) * 0.5 - from, unit(direction));
  const double step = grid.geometry().finest_spacing(grid.size()) / 3;
  for (int i = 0; i * step < 2 * reach; ++i) {
    const Vec3 place = from + unit(direction) * std::max(0.0, nearest - reach + i * step);
    if (const auto pick = pick_at(surfaces, place)) return std::pair(*pick, place);
  }
  return {};
}

std::optional<Vec3> place_inside(const Layer& layer, Label label) {
  const auto is_its = [label, shown = layer.shown()](Label stored) { return shown(stored) == label; };
  const LabelSums sums = layer_sums(layer).of(label);
  const Runs runs = sums.voxels > 0 ? runs_where(layer.image, is_its, sums) : Runs();
  if (runs.empty()) return {};
  const auto middle_of = [&](const LabelRun& run) {
    return layer.image.geometry().to_world(centre_of(layer.image.size().voxel(run.first + run.count / 2)));
  };
  Vec3 sum;
  for (const LabelRun& run : runs) sum = sum + middle_of(run) * run.count;
  const Vec3 centroid = sum * (1.0 / static_cast<double>(voxels_in(runs)));
  return middle_of(std::ranges::min(runs, {}, [&](const LabelRun& run) { return length(middle_of(run) - centroid); }));
}

}  // namespace tessera
