#include "core/document/frames.hpp"

#include "core/image/frames.hpp"
#include "core/image/resample.hpp"

namespace tessera {
namespace {

bool has_held_samples(const Layer& layer) {
  const HeldFrame& held = layer.as<Labelling>()->held;
  return held.runs && held.buffer == layer.image.buffer()->id() && held.revision == layer.image.buffer()->revision();
}

/// It takes time for the labels alone, and not for the grid, while the image still holds what it was given.
void paint_frame(Layer& layer, const Runs& runs) {
  if (has_held_samples(layer)) {
    Runs old = *layer.as<Labelling>()->held.runs;
    for (LabelRun& run : old) run.label = 0;
    paint_runs(layer.image, old);
  } else {
    Image blank = Image::zeros(layer.image.type(), layer.image.size(), layer.image.geometry());
    blank.metadata() = layer.image.metadata();
    layer.image = std::move(blank);
  }
  paint_runs(layer.image, runs);
}

std::shared_ptr<const Statistics> measured_in_frame(const Layer& layer, int frame) {
  Statistics statistics{layer.statistics().of, {}};
  Measured& on = statistics.of;
  if (on.series.frames() == layer.label_frames()->count() && on.frame != frame) {
    on.image = values_on(layer.image, on.series.frame(frame));
    on.frame = frame;
  }
  for (const LabelRun& run : *layer.label_frames()->frames.at(frame))
    statistics.sums[run.label] += sum_voxels(on.image, run.first, run.count);
  return std::make_shared<const Statistics>(std::move(statistics));
}

}  // namespace

void keep_as_frames(Layer& layer, const Labels& labels) {
  if (labels.image.frames() == 1) return;
  layer.as<Labelling>()->frames = std::make_shared<const LabelFrames>(LabelFrames::of(labels));
  layer.image = labels.image.frame(0);
  hold_frame(layer, 0);
}

void hold_frame(Layer& layer, int frame) {
  Labelling& own = *layer.as<Labelling>();
  const LabelFrames::Frame runs = own.frames->frames.at(frame);
  const bool is_painted = own.held.runs == runs && has_held_samples(layer);
  if (is_painted && own.held.index == frame && own.held.statistics == own.statistics) return;
  if (!is_painted) paint_frame(layer, *runs);
  if (own.statistics) own.statistics = measured_in_frame(layer, frame);
  note_held(layer, frame);
}

void note_held(Layer& layer, int frame) {
  Labelling& own = *layer.as<Labelling>();
  const Buffer& samples = *layer.image.buffer();
  own.held = {frame, own.frames->frames.at(frame), samples.id(), samples.revision(), own.statistics};
}

void go_to_frame(std::vector<Layer>& layers, LayerId source, int frames, int frame) {
  for (Layer& layer : layers) {
    if (layer.opened_id() != source) continue;
    if (layer.image.frames() == frames) layer.display.frame = frame;
    if (layer.label_frames() && layer.label_frames()->count() == frames) hold_frame(layer, frame);
  }
}

void follow_frames(std::vector<Layer>& layers) {
  std::map<std::pair<LayerId, int>, int> shown;
  for (Layer& layer : layers) {
    if (layer.image.frames() > 1)
      layer.display.frame =
          shown.emplace(std::pair(layer.opened_id(), layer.image.frames()), layer.display.frame).first->second;
  }
  for (Layer& layer : layers) {
    if (!layer.label_frames()) continue;
    const auto leader = shown.find({layer.source, layer.label_frames()->count()});
    hold_frame(layer, leader != shown.end() ? leader->second : layer.as<Labelling>()->held.index);
  }
}

std::set<Label> labels_in_any_frame(const Layer& layer) {
  if (layer.label_frames()) return layer.label_frames()->labels();
  const std::vector<Label> present = labels_present(layer.statistics().sums);
  return {present.begin(), present.end()};
}

int home_frame(const Layer& labels, int shown) {
  const int found_in = labels.origin.task.empty() ? shown : labels.statistics().of.frame.value_or(shown);
  return labels.as<Labelling>()->drawn_frame.value_or(found_in);
}

}  // namespace tessera
