#include "core/document/document.hpp"

#include <ranges>
#include <utility>

namespace tessera {
namespace {

/// Moves a layer into or out of the document.
class ToggleLayer : public Command {
 public:
  ToggleLayer(std::ptrdiff_t position, std::optional<Layer> to_add) : position_(position), held_(std::move(to_add)) {}

  void toggle(std::vector<Layer>& layers) override {
    if (held_) {
      layers.insert(layers.begin() + position_, std::move(*held_));
      held_.reset();
    } else {
      held_ = std::move(layers[position_]);
      layers.erase(layers.begin() + position_);
    }
  }

  std::size_t bytes() const override { return held_ ? held_->image.bytes().size() + held_->relief.bytes().size() : 0; }

 private:
  std::ptrdiff_t position_;
  std::optional<Layer> held_;
};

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
  std::ranges::stable_sort(members, {}, &Layer::kind);
  return members;
}

const Layer* Document::assigned(LayerId source) const {
  const auto members = family(source);
  return !members.empty() && members.back()->kind == LayerKind::assigned ? members.back() : nullptr;
}

LayerId Document::add(Layer layer) {
  const LayerId id = layer.id = next_id_++;
  const std::string step_name = "Add " + layer.name;
  apply(step_name, std::make_unique<ToggleLayer>(std::ssize(layers_), std::move(layer)));
  return id;
}

void Document::remove(LayerId id) {
  if (!find(id)) return;
  const Gesture gesture(*this, "Remove " + find(id)->name);
  for (auto i = std::ssize(layers_) - 1; i >= 0; --i) {
    if (layers_[i].id == id || layers_[i].source == id) apply({}, std::make_unique<ToggleLayer>(i, std::nullopt));
  }
}

LayerId Document::add_results(LayerId source, const std::string& task, std::vector<Layer> results) {
  const Gesture gesture(*this, task);
  for (auto i = std::ssize(layers_) - 1; i >= 0; --i) {
    Layer& old = layers_[i];
    if (old.source != source) continue;
    if (old.task == task) {
      // A second run is looked at as the first was.
      const auto successor = std::ranges::find(results, old.key, &Layer::key);
      if (successor != results.end()) {
        successor->display.opacity = old.display.opacity;
        successor->display.outline = old.display.outline;
        successor->display.overlay = old.display.overlay;
      }
      remove(old.id);
    } else if (old.is_labels() && !old.task.empty()) {
      old.display.visible = false;
    }
  }
  const LayerId first = next_id_;
  for (Layer& layer : results) {
    layer.source = source;
    layer.task = task;
    add(std::move(layer));
  }
  return first;
}

void Document::set_display(LayerId id, const Display& display) {
  const auto layer = std::ranges::find(layers_, id, &Layer::id);
  if (layer == layers_.end()) return;
  layer->display = display;
  notify();
}

void Document::apply(const std::string& step_name, std::unique_ptr<Command> command) {
  const Gesture gesture(*this, step_name);
  command->toggle(layers_);
  if (open_.commands.empty() || !open_.commands.back()->covers(*command)) open_.commands.push_back(std::move(command));
  notify();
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
  ++edits_;
  while (done_.size() > 1 && history_size() > history_bytes_) done_.pop_front();
  notify();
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

void Document::undo() {
  if (gestures_ > 0 || done_.empty()) return;
  for (const auto& command : std::views::reverse(done_.back().commands)) command->toggle(layers_);
  undone_.push_back(std::move(done_.back()));
  done_.pop_back();
  ++edits_;
  notify();
}

void Document::redo() {
  if (gestures_ > 0 || undone_.empty()) return;
  for (const auto& command : undone_.back().commands) command->toggle(layers_);
  done_.push_back(std::move(undone_.back()));
  undone_.pop_back();
  ++edits_;
  notify();
}

void Document::notify() const {
  if (on_change) on_change();
}

}  // namespace tessera
