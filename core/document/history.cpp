#include "core/document/history.hpp"

#include <random>

#include "core/document/checking.hpp"
#include "core/document/fingerprints.hpp"
#include "core/task/command_line.hpp"

namespace tessera {
namespace {

bool is_as_made(const Layer& layer) {
  if (layer.is<HandLabels>()) return is_unedited(layer);
  if (is_labelled(layer)) return false;
  const auto* tree = layer.as<RegionTree>();
  return !tree || (tree->grouping.split.empty() && tree->grouping.cut->regions == layer.origin.regions);
}

/// For channel data, the samples and not their picture.
const Image& samples_of(const Layer& layer) {
  const auto* opened = layer.as<Opened>();
  return opened && opened->recording ? opened->recording->samples : layer.image;
}

/// `shown_frame` is the one that a task judges among all those that it gets.
InputRef taken_as(const std::string& port, const NamedData& given, const std::vector<Layer>& layers,
                  int shown_frame = 0) {
  InputRef taken{port, given.name};
  if (const auto* typed = std::get_if<Text>(&given.data)) taken.words = typed->content;
  const Image& image = given.image();
  if (image.empty()) return taken;
  const auto layer = std::ranges::find_if(layers, [&](const Layer& one) {
    return samples_of(one).buffer() == image.buffer() && samples_of(one).size() == image.size();
  });
  const bool found = layer != layers.end();
  if (found && samples_of(*layer).frames() > image.frames()) taken.frame = image.first_frame();
  if (!found && image.byte_count() < image.buffer()->size()) taken.frame = image.first_frame();
  if (found && layer->label_frames()) {
    taken.frame = layer->as<Labelling>()->held.index;
    taken.fingerprint = fingerprint_of(data_of(*layer));
    return taken;
  }
  if (shown_frame > 0 && kind_of(given.data) == Kind::recording) taken.frame = shown_frame;

  if (found && layer->is<Opened>() && layer->origin.file && !image.metadata().window_in) {
    taken.file = layer->origin.file;
  } else if (found && layer->origin.run != 0 && is_as_made(*layer) && !taken.frame) {
    taken.run = layer->origin.run;
    taken.product = layer->origin.product;
  } else {
    taken.fingerprint = fingerprint_of(given.data);
  }
  return taken;
}

}  // namespace

RunRecord run_record_of(const Task& task, const Request& request, const std::vector<Layer>& layers) {
  // Work from several files may be open at once, so ids cannot be counted.
  std::random_device chance;
  RunRecord record{std::uniform_int_distribution<std::uint64_t>(1)(chance), task.name};
  for (std::size_t i = 0; i < task.inputs.size(); ++i)
    record.inputs.push_back(
        taken_as(task.inputs[i].name, request.inputs.at(i), layers, i == 0 ? request.purpose.frame : 0));
  Arguments plain;
  for (const Parameter& parameter : task.parameters) {
    if (!request.arguments.has(parameter.name)) continue;
    const Value& value = request.arguments.values().at(parameter.name);
    for (const NamedData& given : data_in(value)) record.inputs.push_back(taken_as(parameter.name, given, layers));
    const bool is_default =
        flag_words({{parameter.name, value}}) == flag_words({{parameter.name, parameter.default_value}});
    if (!parameter.takes_data() && !is_default) plain.set(parameter.name, value);
  }
  record.flags = flag_words(plain);
  return record;
}

InputRef reference_to(const Layer& layer) { return taken_as({}, {layer.name, data_of(layer)}, {layer}); }

bool is_unedited(const Layer& by_hand) {
  const auto& basis = by_hand.as<HandLabels>()->basis;
  return basis && basis->unedited == fingerprint_of_labels(labels_of(by_hand));
}

std::optional<RunRecord> clean_up_record_of(const Task& task, const Request& request, const Layer& by_hand,
                                            const std::vector<Layer>& layers) {
  const auto& basis = by_hand.as<HandLabels>()->basis;
  if (!basis || by_hand.label_frames()) return {};
  RunRecord record = run_record_of(task, request, layers);
  const InputRef own = record.inputs.at(0);
  for (InputRef& input : record.inputs) {
    if (std::tie(input.name, input.run, input.fingerprint) != std::tie(own.name, own.run, own.fingerprint)) continue;
    const std::string port = input.port;
    input = basis->data;
    input.port = port;
  }
  return record;
}

void mark_products(std::vector<Layer>& layers, const RunRecord& record) {
  for (Layer& layer : layers) {
    layer.origin.run = record.id;
    if (const auto* tree = layer.as<RegionTree>()) layer.origin.regions = tree->grouping.cut->regions;
  }
}

const Layer* layer_holding(const InputRef& taken, const std::vector<Layer>& layers) {
  const auto holds = [&](const Layer& layer) {
    const LabelFrames* frames = layer.label_frames();
    return fingerprint_of(data_of(layer)) == taken.fingerprint ||
           (frames && fingerprint_of(frames->image_of_keys(layer.image)) == taken.fingerprint) ||
           (layer.is<RegionTree>() && fingerprint_of(labels_of(layer)) == taken.fingerprint);
  };
  // Two layers may hold the same voxels under different names for their labels.
  for (const bool by_name : {true, false}) {
    for (const Layer& layer : layers) {
      if ((layer.name == taken.name) == by_name && holds(layer)) return &layer;
    }
  }
  return nullptr;
}

}  // namespace tessera
