#include "core/document/new_layers.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "core/document/frames.hpp"
#include "core/image/dates.hpp"
#include "core/image/quality.hpp"
#include "core/methods/soundspeed/imaging.hpp"

namespace tessera {
namespace {

constexpr double label_opacity = 0.45;

/// A sweep starts on the picture that a scanner would show.
int first_frame_to_show(const Timeline& timeline) {
  const std::vector<double>& speeds = timeline.frame_speeds;
  const double assumed = timeline.assumed_speed > 0 ? timeline.assumed_speed : nominal_speed;
  const auto usual = std::ranges::min_element(speeds, {}, [&](double speed) { return std::abs(speed - assumed); });
  return static_cast<int>(usual - speeds.begin());
}

/// Each kind of data with its usual look.
struct LayerOf {
  Layer operator()(const Image& image) const {
    Layer layer = intensity_layer({}, in_decibels(image));
    layer.display.frame = first_frame_to_show(image.metadata());
    return layer;
  }
  Layer operator()(const Labels& labels) const {
    Layer layer{{}, labels.image, Labelling{labels.styles}, {.opacity = label_opacity}};
    keep_as_frames(layer, labels);
    return layer;
  }
  Layer operator()(const Regions& regions) const {
    const RegionTree tree{{}, regions.hierarchy, Grouping::of(regions.cut), regions.relief};
    return {{}, regions.basins, tree, {.opacity = tree.nested() ? 0.35 : 0.22, .outline = true}};
  }
  Layer operator()(const Transform& transform) const {
    return {{}, transform.displacement, Deformation{transform.linear, transform.linear_by_frame}, {.opacity = 0.7}};
  }
  Layer operator()(const auto& /*without voxels*/) const { return {}; }
};

}  // namespace

Layer opened_layer(const NamedData& opened, Context& context) {
  Layer layer{opened.name, opened.image()};
  if (const auto* recording = std::get_if<Recording>(&opened.data)) {
    layer.image = soundspeed::picture_of(*recording, context, true);
    layer.as<Opened>()->recording = *recording;
  }
  prepare_intensities(layer);
  layer.display.frame = clearest_frame(layer.image);
  if (!layer.marks().recording) fit_colours(layer.display, layer.image, layer.name, false);
  return layer;
}

Layer intensity_layer(std::string name, Image image, double opacity) {
  Layer layer{std::move(name), std::move(image), Intensities(), {.opacity = opacity}};
  prepare_intensities(layer);
  return layer;
}

Layer label_layer(std::string name, const Labels& labels, Measured on, const std::stop_token& stop) {
  Layer layer = LayerOf()(labels);
  layer.name = std::move(name);
  layer.as<Labelling>()->making = labels.making;
  measure_layer(layer, std::move(on), stop);
  return layer;
}

Layer blank_layer(std::string name, const Layer& source, decltype(Layer::kind) kind, const Display& display) {
  Layer layer{std::move(name),
              Image::zeros(SampleType::uint16, source.image.size(), source.image.geometry()),
              std::move(kind),
              display,
              0,
              source.id};
  layer.as<Labelling>()->statistics = std::make_shared<const Statistics>(measured_on(source), SumsByLabel());
  return layer;
}

void show_in_role(Layer& layer, Role role) {
  Display& display = layer.display;
  display.visible = !is_hidden(role);
  display.surface = role == Role::objects;
  if (role == Role::objects || role == Role::aligned) display.opacity = 0.5;
  if (role == Role::border) {
    display.outline = true;
    display.opacity = 0.6;
  }
  if (role == Role::alternative) display.overlay = Overlay::beside;
  if (role == Role::ratio) {
    display.opacity = 0.6;
    display.colour_map = ColourMap::diverging;
  }
  if (role == Role::difference) {
    display.colour_map = ColourMap::diverging;
    display.overlay = Overlay::fusion;
  }
  if (role == Role::candidates) {
    display.outline = true;
    layer.as<Labelling>()->verdicts.emplace();
  }
  if (role != Role::same_values && role != Role::computed) return;
  fit_colours(display, layer.image, layer.name, role == Role::computed);
  // Where nothing differs, the anatomy shows.
  const bool is_scan = layer.image.geometry().space == Space::patient;
  if (role == Role::computed && is_scan && display.colour_map == ColourMap::diverging)
    display.overlay = Overlay::fusion;
}

std::vector<Layer> result_layers(const Task& task, const TaskResult& result, const std::optional<Measured>& input,
                                 const std::stop_token& stop) {
  std::vector<Layer> layers;
  for (const Product& product : result.products) {
    Layer layer = std::visit(LayerOf(), product.data);
    if (layer.image.empty()) continue;
    const Output& output = task.output(product.output);
    layer.name = product.number == 0 ? output.title : text("{} {}", output.title, product.number);
    if (!product.title.empty()) layer.name = product.title;
    layer.origin = {.task = task.name, .product = product.name()};
    show_in_role(layer, output.role);
    if (output.own_grid && input && !same_grid(layer.image, input->image))
      layer.kind = Opened{*layer.as<Intensities>()};
    if (output.classes) layer.display.opacity = 0.6;
    if (layer.attributes()) {
      layer.display.outline = true;
      layer.display.outline_colour = 0xFFE14D;
    }
    if (layer.is_labels()) layer.as<Labelling>()->making = task.making();
    if (layer.is_labels() && input) measure_layer(layer, *input, stop);
    if (output.refines && !layers.empty()) layers[0].display.visible = false;
    layers.insert(output.refines ? layers.begin() : layers.end(), std::move(layer));
  }
  return layers;
}

}  // namespace tessera
