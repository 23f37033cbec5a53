#include "core/document/layer.hpp"

#include <algorithm>

#include "core/cpu/parallel.hpp"
#include "core/document/frames.hpp"
#include "core/image/pyramid.hpp"
#include "core/image/resample.hpp"
#include "core/labels/layering.hpp"
#include "core/labels/points.hpp"

namespace tessera {

Grouping Grouping::of(std::shared_ptr<const Cut> chosen, std::vector<Label> split) {
  auto cut = split.empty() ? chosen : std::make_shared<const Cut>(split_off(*chosen, split));
  return {std::move(chosen), std::move(split), std::move(cut)};
}

LabelStyle Layer::style(Label label) const {
  const auto* tree = as<RegionTree>();
  if (tree) return style_of(styles(), label, region_noun(*tree->hierarchy));
  return style_of(styles(), label, !attributes() ? "Label" : SampleFields::of(attributes()) ? "Point" : "Object");
}

void sort_for_drawing(std::vector<const Layer*>& layers) {
  std::ranges::stable_sort(layers, {}, [](const Layer* layer) { return layer->kind.index(); });
}

const Layer* topmost(const std::vector<const Layer*>& layers, const std::function<bool(const Layer&)>& test) {
  const auto found = std::find_if(layers.rbegin(), layers.rend(), [&](const Layer* layer) { return test(*layer); });
  return found == layers.rend() ? nullptr : *found;
}

Measured measured_on(const Layer& layer) {
  if (layer.image.frames() == 1) return {layer.image, layer.name, layer.id};
  return {layer.shown_frame(), layer.name, layer.id, layer.display.frame, layer.image};
}

void prepare_intensities(Layer& layer) {
  fit_display(layer.display, layer.image);
  layer.as<Intensities>()->pyramid = std::make_shared<const std::vector<Image>>(pyramid_of(layer.image));
}

void measure_layer(Layer& layer, Measured on, const std::stop_token& stop) {
  on.image = values_on(layer.image, on.image);
  if (const LabelFrames* frames = layer.label_frames()) {
    const int frame = on.series.frames() == frames->count() ? on.frame.value() : layer.as<Labelling>()->held.index;
    layer.as<Labelling>()->statistics = std::make_shared<const Statistics>(std::move(on), SumsByLabel());
    return hold_frame(layer, frame);
  }
  const bool segments = layer.is<RegionTree>() && layer.as<RegionTree>()->nested();
  layer.as<Labelling>()->statistics = measure_statistics(layer.image, std::move(on), segments, stop);
}

Data data_of(const Layer& layer) {
  if (const auto* tree = layer.as<RegionTree>())
    return Regions{layer.image, tree->hierarchy, tree->grouping.cut, tree->relief};
  if (layer.is_labels()) return labels_in_all_frames(layer);
  if (const auto* deformation = layer.as<Deformation>())
    return Transform{deformation->linear, layer.image, layer.image.channels() == 2, deformation->linear_by_frame};
  if (const auto* opened = layer.as<Opened>(); opened && opened->recording) return *opened->recording;
  return layer.image;
}

Labels labels_of(const Layer& layer) {
  Labels labels{.image = layer_voxels(layer),
                .styles = layer.styles(),
                .by_hand = layer.is<HandLabels>() || layer.is<Strokes>() || layer.is<Samples>()};
  labels.making = layer.as<Labelling>()->making;
  if (layer.attributes()) labels.noun = "Object";
  if (const auto* tree = layer.as<RegionTree>()) {
    labels.image.metadata().attributes = attributes_of(layer.image, *tree->grouping.cut);
    labels.noun = region_noun(*tree->hierarchy);
    labels.parents = parents_in(*tree->hierarchy, tree->grouping.chosen.get(), *tree->grouping.cut);
  }
  return labels;
}

Labels labels_in_all_frames(const Layer& layer) {
  Labels labels = labels_of(layer);
  const LabelFrames* frames = layer.label_frames();
  if (const auto drawn = layer.as<Labelling>()->drawn_frame; drawn && !frames) labels.key_frames = {*drawn};
  if (!frames) return labels;
  labels.image = frames->image(layer.image);
  for (const auto& [index, runs] : frames->keys) {
    if (!runs->empty()) labels.key_frames.push_back(index);
  }
  return labels;
}

Image values_under(const Layer& labels) {
  const Measured& on = labels.statistics().of;
  const bool in_step = labels.label_frames() && on.series.frames() == labels.label_frames()->count();
  return in_step ? values_on(labels.image, on.series) : on.image;
}

Image layer_voxels(const Layer& layer) {
  const auto* tree = layer.as<RegionTree>();
  return tree ? region_labels(layer.image, *tree->grouping.cut, tree->relief) : layer.image;
}

SumsByLabel layer_sums(const Layer& layer) {
  const SumsByLabel& stored = layer.statistics().sums;
  const Cut* cut = layer.shown().cut;
  if (!cut) return whole_sums(stored, layer.image, layer.statistics().of.image);
  // Millions of basins in a few regions are added up in pieces, or the window would wait for them.
  const std::int64_t basins = std::ssize(cut->region_of);
  const std::int64_t slots = cut->regions + std::int64_t{1};
  const std::int64_t grain = std::max<std::int64_t>(1 << 16, 16 * slots);
  std::vector<SumsByLabel> pieces(ceil_div(basins, grain));
  parallel_for(basins, grain, [&](std::int64_t begin, std::int64_t end) {
    SumsByLabel own(slots);
    for (auto basin = static_cast<Label>(begin); basin < end; ++basin) own[cut->region_of[basin]] += stored.of(basin);
    pieces[begin / grain] = std::move(own);
  });
  SumsByLabel sums = std::move(pieces.at(0));
  for (std::size_t piece = 1; piece < pieces.size(); ++piece) {
    for (Label region = 1; region < slots; ++region) sums[region] += pieces[piece].of(region);
  }
  sums[0] = {};
  return sums;
}

Label label_at(const Layer& layer, Vec3 world) {
  const auto at = voxel_at(layer.image, world);
  return at ? layer.shown()(static_cast<Label>(layer.image.value(*at))) : 0;
}

}  // namespace tessera
