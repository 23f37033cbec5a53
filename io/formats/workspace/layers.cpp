#include "io/formats/workspace/layers.hpp"

#include "core/base/text.hpp"
#include "core/document/stroke_edits.hpp"
#include "io/formats/workspace/workspace.hpp"

namespace tessera::io {
namespace {

/// Labels carry their names as those from any other file do.
Image image_in(const Layer& layer) {
  if (!layer.is_labels()) return layer.image;
  const Labels labels = labels_in_all_frames(layer);
  Image image = labels.image;
  image.metadata().identity = layer.image.metadata().identity;
  image.metadata().segments.clear();
  for (const auto& [label, style] : labels.styles)
    image.metadata().segments.push_back({label, style.name, style.colour, style.coding, style.making});
  return image;
}

/// Strokes go by the names that the labels by hand have now.
Layer with_present_names(Layer layer, const std::vector<Layer>& layers) {
  if (!layer.is<Strokes>()) return layer;
  const auto is_by_hand = [&](const Layer& other) { return other.source == layer.source && other.is<HandLabels>(); };
  const auto by_hand = std::ranges::find_if(layers, is_by_hand);
  layer.as<Strokes>()->styles = drawn_strokes(layer, by_hand == layers.end() ? nullptr : &*by_hand).styles;
  return layer;
}

/// Labels that were made by hand are of the patient whose image they lie on.
Layer with_patient(Layer layer, const std::vector<Layer>& layers) {
  const auto source = std::ranges::find(layers, layer.source, &Layer::id);
  if (layer.is_labels() && source != layers.end()) layer.image.metadata().identity = source->image.metadata().identity;
  return layer;
}

ImageEntry found_layer(const Layer& layer, const OpenOptions& options) {
  ImageEntry found{layer.name, {}, [layer](Context&) { return image_in(layer); }};
  // These flags change an image as it is read.
  const bool as_it_is =
      !options.no_data && options.names.empty() && options.stack.empty() && options.units.empty() && !options.time_axis;
  if (const Data data = data_of(layer); as_it_is && kind_of(data) != Kind::image)
    found.saved = std::make_shared<const Data>(data);
  if (layer.is_labels()) found.belongs_to = std::make_shared<const Image>(values_under(layer));
  return found;
}

}  // namespace

std::vector<ImageEntry> find_layers(const Path& path, const OpenOptions& options, Context& context) {
  std::vector<ImageEntry> found;
  const std::vector<Layer> layers = read_workspace(path, context).layers;
  for (const Layer& layer : layers) {
    found.push_back(found_layer(with_patient(with_present_names(layer, layers), layers), options));
    const auto source = std::ranges::find(layers, layer.source, &Layer::id);
    if (source != layers.end() && source->id != layer.id) found.back().source_name = source->name;
  }
  if (found.empty()) throw Error("it holds no layers");
  return found;
}

std::string numbered_names(const std::vector<ImageEntry>& found) {
  std::vector<std::string> names;
  for (const ImageEntry& one : found) {
    const bool is_ambiguous = std::ranges::count(found, one.name, &ImageEntry::name) > 1 && !one.source_name.empty();
    names.push_back(text("{} '{}'{}", names.size() + 1, one.name, is_ambiguous ? " of " + one.source_name : ""));
  }
  return listed(names);
}

}  // namespace tessera::io
