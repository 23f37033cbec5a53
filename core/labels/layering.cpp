#include "core/labels/layering.hpp"

#include <algorithm>

#include "core/cpu/memory.hpp"

namespace tessera {
namespace {

bool has_room_for(const Image& labels, const Runs& runs) {
  return with_labels(labels, [&](auto samples) {
    return std::ranges::all_of(runs, [&](const Stretch& run) {
      return std::ranges::all_of(samples.subspan(run.first, run.count), [](Label label) { return label == 0; });
    });
  });
}

}  // namespace

std::vector<Image> in_layers(const Shapes& shapes, const Image& like, const std::vector<SegmentName>& names,
                             SampleType type) {
  std::vector<Image> layers;
  const auto add_layer = [&] {
    require_memory(sample_size(type) * like.size().count(), "the segmentation is too large to open here");
    layers.push_back(Image::zeros(type, like.size(), like.geometry()));
  };
  add_layer();
  std::map<Label, std::size_t> layer_of;
  for (const auto& [label, runs] : shapes) {
    std::size_t place = 0;
    while (place < layers.size() && !has_room_for(layers[place], runs)) ++place;
    if (place == layers.size()) add_layer();
    paint_runs(layers[place], runs);
    layer_of[label] = place;
  }
  for (const SegmentName& name : names) layers[layer_of[name.label]].metadata().segments.push_back(name);
  return layers;
}

std::vector<Image> whole_layers(const Image& labels) {
  if (!labels.metadata().segment_layers) return {labels};
  std::vector<Image> layers = *labels.metadata().segment_layers;
  for (Image& layer : layers) {
    Metadata metadata = labels.metadata();
    metadata.segments = layer.metadata().segments;
    metadata.segment_layers = nullptr;
    std::erase_if(metadata.warnings, [](const std::string& warning) { return warning.starts_with(overlap_warning); });
    layer.metadata() = std::move(metadata);
  }
  return layers;
}

}  // namespace tessera
