#include "ui/workflows/frame_requests.hpp"

#include "core/document/frames.hpp"

namespace tessera::ui {
namespace {

const Layer* layer_behind(const NamedData& given, const Document& document) {
  if (given.image().empty()) return nullptr;
  const auto found = std::ranges::find_if(document.layers(), [&](const Layer& layer) {
    return layer.image.buffer() == given.image().buffer() && layer.name == given.name;
  });
  return found == document.layers().end() ? nullptr : &*found;
}

}  // namespace

int frames_of(const Layer& layer) {
  return layer.label_frames() ? layer.label_frames()->count() : layer.image.frames();
}

void take_all_frames(Request& request, const Document& document) {
  const auto widen = [&](NamedData& given) {
    const Layer* layer = layer_behind(given, document);
    if (layer && frames_of(*layer) > 1) given.data = layer->is<Opened>() ? layer->image : data_of(*layer);
  };
  std::ranges::for_each(request.inputs, widen);
  const Arguments given = request.arguments;
  for (auto [name, value] : given.values()) {
    std::ranges::for_each(data_in(value), widen);
    request.arguments.set(name, std::move(value));
  }
}

LayerId take_key_frames(const Task& task, Request& request, const Model& model, int shown) {
  for (const Parameter& parameter : task.parameters) {
    const auto given = parameter.drawn_in.empty() ? std::nullopt : request.arguments.find<NamedData>(parameter.name);
    const Layer* layer = given ? layer_behind(*given, model.document) : nullptr;
    if (!layer || !layer->is_labels()) continue;
    const bool is_named = request.arguments.has(parameter.drawn_in);
    const LabelFrames* frames = layer->label_frames();
    Labels labels = labels_of(*layer);
    if (frames && !is_named && !frames->keys.empty()) {
      labels.image = frames->image_of_keys(layer->image);
    } else if (frames) {
      labels.image = frames->image(layer->image);
    }
    if (!is_named && !frames) request.arguments.set(parameter.drawn_in, home_frame(*layer, shown));
    const bool is_guess = frames ? frames->keys.empty() : home_frame(*layer, -1) == -1;
    if (!is_named && is_guess) {
      request.arguments.set(parameter.drawn_in, shown);
      model.said(Severity::warning, QString("The labels are taken from frame %1, which is on show. If they belong to "
                                            "another, undo, go there and run again.")
                                        .arg(shown + 1));
    }
    if (frames) request.arguments.set(parameter.name, NamedData(given->name, labels));
    return layer->id;
  }
  return 0;
}

}  // namespace tessera::ui
