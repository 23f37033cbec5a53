#include "core/document/frame_edits.hpp"

#include "core/document/hand_edits.hpp"

namespace tessera {
namespace {

/// The image and the statistics go into the history too, since other frames will pass through them.
void set_frames(Document& document, LayerId id, std::shared_ptr<const LabelFrames> frames) {
  const Layer layer = *document.find(id);
  document.set({}, id, &Layer::image, layer.image);
  document.set({}, id, &Labelling::statistics, layer.as<Labelling>()->statistics);
  document.set({}, id, &Labelling::frames, std::move(frames));
  if (layer.is<HandLabels>()) document.set({}, id, &HandLabels::basis, {});
}

}  // namespace

void separate_frames(Document& document, LayerId id, int home, const std::set<Label>& only_at_home) {
  const Document::Gesture gesture(document, "Labels for each frame");
  const Layer& layer = *document.find(id);
  const Runs runs = runs_of(layer.image);
  LabelFrames frames{
      {static_cast<std::size_t>(document.find(layer.source)->image.frames()), std::make_shared<const Runs>(runs)}};
  frames.erase(only_at_home);
  if (!runs.empty()) frames.draw(home, runs);
  set_frames(document, id, std::make_shared<const LabelFrames>(std::move(frames)));
}

void unite_frames(Document& document, LayerId id) {
  const Document::Gesture gesture(document, "The same labels in all frames");
  document.set({}, id, &Labelling::drawn_frame, document.find(id)->as<Labelling>()->held.index);
  set_frames(document, id, nullptr);
}

void edit_tracked(Document& document, LayerId result, LayerId from) {
  const Document::Gesture gesture(document, "Edit by hand");
  const Layer* earlier = document.find(from);
  const LabelFrames* before = earlier && earlier->is<HandLabels>() ? earlier->label_frames() : nullptr;
  const auto is_kept = [&](const auto& key) { return document.find(result)->label_frames()->keys.contains(key.first); };
  if (before && before->tracking != LabelFrames::Tracking::none && std::ranges::all_of(before->keys, is_kept)) {
    document.set({}, result, &Layer::name, earlier->name);
    document.remove(from);
  } else if (earlier) {
    Display hidden = earlier->display;
    hidden.visible = false;
    document.set({}, from, &Layer::display, hidden);
  }
  HandEdits(document, document.find(result)->source).adopt(result);
}

}  // namespace tessera
