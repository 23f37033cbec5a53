#include "core/document/document.hpp"

#include <ranges>
#include <utility>

#include "core/document/frames.hpp"
#include "core/document/reruns.hpp"

namespace tessera {
namespace {

using LayerPlace = std::vector<Layer>::iterator;

/// The layer of the same opened image that comes before one, or 0. It tells a place whatever has been opened or closed
/// meanwhile.
LayerId layer_before(std::vector<Layer>& layers, LayerPlace place) {
  const auto before = std::find_if(std::make_reverse_iterator(place), layers.rend(),
                                   [&](const Layer& layer) { return layer.opened_id() == place->opened_id(); });
  return before == layers.rend() ? 0 : before->id;
}

/// At the end if there is no such layer.
void insert_after(std::vector<Layer>& layers, LayerId before, Layer layer) {
  const auto found = std::ranges::find(layers, before, &Layer::id);
  layers.insert(found == layers.end() ? found : found + 1, std::move(layer));
}

/// Puts a layer just after another.
class MoveLayer : public Command {
 public:
  MoveLayer(LayerId id, LayerId after) : id_(id), after_(after) {}

  Change toggle(std::vector<Layer>& layers) override {
    const auto place = std::ranges::find(layers, id_, &Layer::id);
    const LayerId after = std::exchange(after_, layer_before(layers, place));
    Layer layer = std::move(*place);
    layers.erase(place);
    insert_after(layers, after, std::move(layer));
    return Change::layers;
  }
  LayerId layer() const override { return id_; }

 private:
  LayerId id_, after_;
};

/// Moves a layer into or out of the document.
class ToggleLayer : public Command {
 public:
  /// The first toggle takes the layer out.
  explicit ToggleLayer(LayerId id) : id_(id) {}
  /// The first toggle puts it on top.
  explicit ToggleLayer(Layer layer) : id_(layer.id), held_(std::move(layer)) {}

  Change toggle(std::vector<Layer>& layers) override {
    if (held_) {
      insert_after(layers, after_, std::move(*held_));
      held_.reset();
    } else {
      const auto place = std::ranges::find(layers, id_, &Layer::id);
      after_ = layer_before(layers, place);
      held_ = std::move(*place);
      layers.erase(place);
    }
    return Change::layers;
  }

  LayerId layer() const override { return id_; }

  std::size_t bytes() const override {
    if (!held_) return 0;
    const auto* tree = held_->as<RegionTree>();
    return held_->image.byte_count() + (tree ? tree->relief.byte_count() : 0);
  }

 private:
  LayerId id_, after_ = 0;
  std::optional<Layer> held_;
};

/// A second run is looked at as the first was.
void keep_look(const Display& before, Display& now) {
  now.opacity = before.opacity;
  now.outline = before.outline;
  if (now.colour_map == before.colour_map) now.overlay = before.overlay;
}

}  // namespace

const Layer* Document::find(LayerId id) const {
  const auto found = std::ranges::find(layers_, id, &Layer::id);
  return found == layers_.end() ? nullptr : &*found;
}

std::vector<const Layer*> Document::family(LayerId source) const {
  std::vector<const Layer*> members;
  for (const Layer& layer : layers_) {
    if (source != 0 && (layer.id == source || layer.source == source)) members.push_back(&layer);
  }
  sort_for_drawing(members);
  return members;
}

const Layer* Document::assigned(LayerId source) const { return topmost(family(source), &Layer::is<HandLabels>); }

const Layer* Document::strokes(LayerId source) const { return topmost(family(source), &Layer::is<Strokes>); }

const Layer* Document::samples(LayerId source) const { return topmost(family(source), &Layer::is<Samples>); }

LayerId Document::source_of(LayerId id) const {
  const Layer* layer = find(id);
  return layer ? layer->opened_id() : 0;
}

LayerId Document::open(Layer layer) {
  layer.id = next_id_++;
  layers_.push_back(std::move(layer));
  follow_frames(layers_);
  notify(Change::layers);
  return layers_.back().id;
}

void Document::close(LayerId source) {
  if (in_gesture()) return;
  std::erase_if(layers_, [&](const Layer& layer) { return layer.id == source || layer.source == source; });
  for (std::deque<Step>* steps : {&done_, &undone_})
    std::erase_if(*steps, [&](const Step& step) { return step.source == source; });
  ++edits_;
  notify(Change::layers | Change::history);
}

LayerId Document::add(Layer layer) {
  const LayerId id = next_id_++;
  layer.id = id;
  const std::string step_name = "Add " + layer.name;
  apply(step_name, std::make_unique<ToggleLayer>(std::move(layer)));
  return id;
}

void Document::remove(LayerId id) {
  if (!find(id)) return;
  const Gesture gesture(*this, "Remove " + find(id)->name);
  for (auto i = std::ssize(layers_) - 1; i >= 0; --i) {
    if (layers_[i].id == id || layers_[i].source == id) apply({}, std::make_unique<ToggleLayer>(layers_[i].id));
  }
}

bool Document::move(LayerId id, int places) {
  const Layer& layer = *find(id);
  std::vector<const Layer*> alike = family(layer.source);
  std::erase_if(alike, [&](const Layer* other) { return other->kind.index() != layer.kind.index(); });
  const auto from = std::ranges::find(alike, &layer) - alike.begin();
  const auto to = std::clamp<std::ptrdiff_t>(from + places, 0, std::max<std::ptrdiff_t>(0, std::ssize(alike) - 1));
  if (alike.empty() || to == from) return false;
  const auto passed = std::ranges::find(layers_, alike[to]->id, &Layer::id);
  apply("Move " + layer.name, std::make_unique<MoveLayer>(id, to > from ? passed->id : layer_before(layers_, passed)));
  return true;
}

LayerId Document::add_results(LayerId source, const std::string& step_name, std::vector<Layer> results,
                              std::span<const PastRun> runs) {
  if (results.at(0).is<Opened>()) {
    const LayerId image = open(results[0]);
    // No file holds it, so it counts as work.
    ++edits_;
    notify(Change::history);
    return image;
  }
  const Gesture gesture(*this, step_name);
  const Origin origin = results.at(0).origin;
  const std::set<LayerId> superseded = superseded_by(origin, source, layers_, runs);
  for (const LayerId id : superseded) {
    const Layer& old = *find(id);
    for (Layer& successor : results) {
      if (successor.origin.product == old.origin.product) keep_look(old.display, successor.display);
    }
    remove(id);
  }
  for (const Layer& old : layers_) {
    const bool in_the_way = old.origin.task == origin.task || (old.is_labels() && !old.origin.task.empty());
    if (old.source != source || !in_the_way || !old.display.visible) continue;
    Display hidden = old.display;
    hidden.visible = false;
    set({}, old.id, &Layer::display, hidden);
  }
  name_apart(results, source, layers_);
  const LayerId first = next_id_;
  for (Layer& layer : results) {
    layer.source = source;
    add(std::move(layer));
  }
  notify(Change::display);
  return first;
}

void Document::set_display(LayerId id, const Display& display) {
  const auto layer = std::ranges::find(layers_, id, &Layer::id);
  if (layer == layers_.end()) return;
  const bool goes_on = layer->display.frame != display.frame;
  layer->display = display;
  if (goes_on) go_to_frame(layers_, layer->opened_id(), layer->image.frames(), display.frame);
  notify(goes_on ? Change::display | Change::frame : Change::display);
}

void Document::set_tracked(LayerId id, std::shared_ptr<const LabelFrames> frames) {
  std::ranges::find(layers_, id, &Layer::id)->as<Labelling>()->frames = std::move(frames);
  follow_frames(layers_);
  notify(Change::frame);
}

void Document::set_detail(LayerId overview, Image detail) {
  const auto layer = std::ranges::find(layers_, overview, &Layer::id);
  if (layer == layers_.end()) return;
  layer->as<Intensities>()->detail = std::move(detail);
  notify(Change::none);
}

void Document::apply(const std::string& step_name, std::unique_ptr<Command> command) {
  const Gesture gesture(*this, step_name);
  // Its layer is there before the change, or after it, or both.
  if (open_.source == 0) open_.source = source_of(command->layer());
  const Change change = command->toggle(layers_);
  follow_frames(layers_);
  if (open_.source == 0) open_.source = source_of(command->layer());
  if (open_.commands.empty() || !open_.commands.back()->covers(*command)) open_.commands.push_back(std::move(command));
  notify(change);
}

Document::Gesture::Gesture(Document& document, std::string name) : document_(document) {
  if (document.gestures_++ == 0) document.open_.name = std::move(name);
}

Document::Gesture::~Gesture() {
  if (--document_.gestures_ == 0) document_.close_step();
}

void Document::close_step() {
  if (open_.commands.empty()) return;
  done_.push_back(std::exchange(open_, {}));
  undone_.clear();
  count_edit(done_.back());
  while (done_.size() > 1 && history_size() > history_bytes_) done_.pop_front();
  notify(Change::history);
}

void Document::count_edit(const Step& step) {
  ++edits_;
  last_edits_[step.source] = edits_;
}

std::size_t Document::history_size() const {
  std::size_t bytes = 0;
  for (const Step& step : done_) {
    for (const auto& command : step.commands) bytes += command->bytes();
  }
  return bytes;
}

std::string Document::undo_name() const { return gestures_ > 0 || done_.empty() ? "" : done_.back().name; }
std::string Document::redo_name() const { return gestures_ > 0 || undone_.empty() ? "" : undone_.back().name; }

LayerId Document::undo_source() const { return done_.empty() ? 0 : done_.back().source; }
LayerId Document::redo_source() const { return undone_.empty() ? 0 : undone_.back().source; }

Change Document::show_frame_of(const Step& step) {
  Change change = Change::none;
  for (const auto& command : step.commands) {
    const Layer* layer = find(command->layer());
    if (!command->frame() || !layer || !layer->label_frames()) continue;
    go_to_frame(layers_, layer->source, layer->label_frames()->count(), command->frame().value());
    change = Change::display | Change::frame;
  }
  follow_frames(layers_);
  return change;
}

void Document::undo() {
  if (gestures_ > 0 || done_.empty()) return;
  Change change = Change::history;
  for (const auto& command : std::views::reverse(done_.back().commands)) change = change | command->toggle(layers_);
  change = change | show_frame_of(done_.back());
  undone_.push_back(std::move(done_.back()));
  done_.pop_back();
  count_edit(undone_.back());
  notify(change);
}

void Document::redo() {
  if (gestures_ > 0 || undone_.empty()) return;
  Change change = Change::history;
  for (const auto& command : undone_.back().commands) change = change | command->toggle(layers_);
  change = change | show_frame_of(undone_.back());
  done_.push_back(std::move(undone_.back()));
  undone_.pop_back();
  count_edit(done_.back());
  notify(change);
}

void Document::notify(Change change) const {
  if (on_change) on_change(change);
}

}  // namespace tessera
