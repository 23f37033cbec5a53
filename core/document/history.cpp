#include "core/document/history.hpp"

#include <atomic>
#include <random>

#include "core/base/hash.hpp"
#include "core/cpu/parallel.hpp"
#include "core/task/command_line.hpp"

namespace tessera {
namespace {

std::uint64_t hash_of(std::span<const std::byte> bytes) {
  std::atomic<std::uint64_t> sum = bytes.size();
  parallel_for(std::ssize(bytes), 1 << 20, [&](std::int64_t begin, std::int64_t end) {
    const std::string_view piece(reinterpret_cast<const char*>(bytes.data()) + begin, end - begin);
    sum += scramble(std::hash<std::string_view>()(piece) + begin);
  });
  return sum;
}

/// Of all frames, even if the data is only one of them.
std::uint64_t fingerprint_of(const Data& data) {
  const Buffer& samples = *grid_of(data).buffer();
  const std::uint64_t own = hash_of({samples.data(), samples.size()});
  const auto* regions = std::get_if<Regions>(&data);
  return regions ? own + hash_of(std::as_bytes(std::span(regions->cut->region_of))) : own;
}

bool is_as_made(const Layer& layer) {
  const auto* tree = layer.as<RegionTree>();
  return !tree || (tree->grouping.split.empty() && tree->grouping.cut->regions == layer.origin.regions);
}

/// For channel data, the samples and not their picture.
const Image& samples_of(const Layer& layer) {
  const auto* opened = layer.as<Opened>();
  return opened && opened->recording ? opened->recording->samples : layer.image;
}

/// `shown_frame` is the one that a task judges among all those that it gets.
Taken taken_as(const std::string& port, const NamedData& given, const std::vector<Layer>& layers, int shown_frame = 0) {
  Taken taken{port, given.name};
  if (const auto* typed = std::get_if<Text>(&given.data)) taken.words = typed->words;
  const Image& image = given.image();
  if (image.empty()) return taken;
  const auto layer =
      std::ranges::find(layers, image.buffer(), [](const Layer& one) { return samples_of(one).buffer(); });
  const bool found = layer != layers.end();
  if (found && samples_of(*layer).frames() > image.frames()) taken.frame = image.first_frame();
  if (shown_frame > 0 && kind_of(given.data) == Kind::recording) taken.frame = shown_frame;

  if (found && layer->is<Opened>() && !layer->origin.file.empty() && !image.metadata().excerpt_of) {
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

Repeat repeat_of(const Task& task, const Request& request, const std::vector<Layer>& layers) {
  // Work from several files may be open at once, so ids cannot be counted.
  std::random_device chance;
  Repeat repeat{std::uniform_int_distribution<std::uint64_t>(1)(chance), task.name};
  for (std::size_t i = 0; i < task.inputs.size(); ++i)
    repeat.taken.push_back(taken_as(task.inputs[i].name, request.inputs.at(i), layers, i == 0 ? request.frame : 0));
  Arguments plain;
  for (const Parameter& parameter : task.parameters) {
    if (!request.arguments.has(parameter.name)) continue;
    const Value& value = request.arguments.values().at(parameter.name);
    for (const NamedData& given : data_in(value)) repeat.taken.push_back(taken_as(parameter.name, given, layers));
    const bool is_default =
        flag_words({{parameter.name, value}}) == flag_words({{parameter.name, parameter.default_value}});
    if (!parameter.takes_data() && !is_default) plain.set(parameter.name, value);
  }
  repeat.flags = flag_words(plain);
  return repeat;
}

void mark_products(std::vector<Layer>& layers, const Repeat& repeat) {
  for (Layer& layer : layers) {
    layer.origin.run = repeat.id;
    if (const auto* tree = layer.as<RegionTree>()) layer.origin.regions = tree->grouping.cut->regions;
  }
}

const Layer* layer_holding(const Taken& taken, const std::vector<Layer>& layers) {
  const auto holds = [&](const Layer& layer) {
    return fingerprint_of(data_of(layer)) == taken.fingerprint ||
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
