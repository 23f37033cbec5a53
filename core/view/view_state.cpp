#include "core/view/view_state.hpp"

#include <ranges>

#include "core/cpu/memory.hpp"
#include "core/document/neighbours.hpp"
#include "core/document/reports.hpp"

namespace tessera {

ViewState::ViewState() : navigation(document, [this] { return source(); }, [this] { on_redraw(); }) {
  document.on_change = [this](Change change) {
    std::erase_if(highlight_.selected, [&](const Pick& pick) { return !document.find(pick.layer); });
    // Nobody should edit labels blindly.
    if (overlap(change, Change::labels | Change::layers)) labels_hidden_ = false;
    if (overlap(change, Change::frame) && topmost(family(), &Layer::label_frames)) change = change | Change::labels;
    on_change(overlap(change, Change::layers) ? change | Change::current | Change::selection : change);
    touch();
  };
}

Workspace ViewState::workspace() const {
  Workspace work{document.layers(), navigation.viewing, runs, current() ? current()->id : 0};
  for (PastRun& run : work.runs)
    std::erase_if(run.reports, [this](const auto& report) { return !still_holds(*report, document); });
  return work;
}

Workspace ViewState::workspace_of(LayerId source) const {
  Workspace work = workspace();
  std::erase_if(work.layers, [&](const Layer& layer) { return layer.opened_id() != source; });
  std::erase_if(work.runs, [&](const PastRun& run) { return run.source != source; });
  return work;
}

std::vector<LayerId> ViewState::add(Workspace workspace) {
  renumber(workspace, document.next_id());
  std::vector<LayerId> sources;
  for (Layer& layer : workspace.layers) {
    if (layer.source == 0) sources.push_back(layer.id);
    document.open(std::move(layer));
  }
  navigation.viewing.merge(workspace.viewing);
  runs.insert(runs.end(), workspace.runs.begin(), workspace.runs.end());
  on_change(Change::runs);
  make_current(workspace.current);
  return sources;
}

void ViewState::close(LayerId source) {
  if (!document.find(source) || document.in_gesture()) return;
  document.close(source);
  navigation.viewing.erase(source);
  plain_memory().release_idle();
  if (preview_ && preview_->source == source) preview_.reset();
  // Or they would be saved with the next patient's work.
  std::erase_if(runs, [&](const PastRun& run) { return run.source == source; });
  on_change(Change::runs);
}

const Layer* ViewState::current() const {
  // When the current layer goes, its image takes over, or else the one opened last.
  const Layer* layer = document.find(current_);
  if (!layer) layer = document.find(last_source_);
  for (const Layer& other : std::views::reverse(document.layers())) {
    if (!layer && other.source == 0) layer = &other;
  }
  if (layer) last_source_ = layer->opened_id();
  return layer;
}

const Layer* ViewState::source() const { return current() ? document.find(last_source_) : nullptr; }

void ViewState::make_current(LayerId id) {
  const LayerId before = source_id();
  current_ = id;
  if (const Layer* layer = document.find(id); layer && layer->is<Intensities>() && !layer->link()) values_ = id;
  if (source_id() != before) highlight_ = {};
  on_change(Change::current | Change::selection);
  touch();
}

std::vector<const Layer*> ViewState::shown() const {
  auto layers = family();
  if (labels_hidden_) std::erase_if(layers, [](const Layer* layer) { return layer->is_labels(); });
  if (!preview_ || preview_->source != source_id()) return layers;
  // Regions that samples are clicked on must stay in sight.
  const bool sampling = document.samples(source_id()) != nullptr && !preview_->is<RegionTree>();
  std::erase_if(layers, [&](const Layer* layer) {
    return layer->is_labels() == preview_->is_labels() && !layer->origin.task.empty() &&
           !(sampling && layer->is<RegionTree>());
  });
  layers.push_back(&*preview_);
  for (const Layer& border : preview_borders_) layers.push_back(&border);
  sort_for_drawing(layers);
  return layers;
}

std::vector<const Layer*> ViewState::neighbours() const {
  return source() ? neighbours_of(document, *source()) : std::vector<const Layer*>();
}

std::vector<const Layer*> ViewState::labels_beside() const {
  const Layer* beside = topmost(
      family(), [](const Layer& layer) { return layer.display.visible && layer.display.overlay == Overlay::beside; });
  std::vector<const Layer*> labels = document.family(beside && !labels_hidden_ ? beside->copy_of() : 0);
  std::erase_if(labels, [&](const Layer* layer) {
    const bool is_in_place = layer->image.geometry().crs == beside->image.geometry().crs;
    return !layer->is_labels() || !layer->display.visible || !is_in_place;
  });
  return labels;
}

void ViewState::hide_labels(bool hidden) {
  if (std::exchange(labels_hidden_, hidden) == hidden) return;
  on_change(Change::display);
  touch();
}

const Layer* ViewState::labels() const {
  if (const Layer* layer = current(); layer && layer->is_labels()) return layer;
  const auto is_on_show = [](const Layer& layer) {
    return layer.is_labels() && !layer.is<Strokes>() && layer.display.visible;
  };
  const Layer* top = topmost(family(), is_on_show);
  if (!top || top->origin.report == 0 || !top->is_plain_labels() || !top->display.outline) return top;
  // A border gives way to the result that it was drawn around.
  const Layer* filled = topmost(family(), [&](const Layer& layer) {
    return is_on_show(layer) && layer.origin.report == top->origin.report && !layer.display.outline;
  });
  return filled ? filled : top;
}

const Layer* ViewState::values() const {
  const Layer* layer = document.find(values_);
  const bool holds = layer && layer->opened_id() == source_id() && (layer->display.visible || layer == current());
  return holds ? layer : source();
}

const Layer* ViewState::cine() const {
  const auto plays = [](const Layer& layer) { return layer.image.frames() != 1 && layer.display.visible; };
  return current() && plays(*current()) ? current() : topmost(family(), plays);
}

void ViewState::show_frame(int frame) {
  if (!cine()) return;
  const int frames = cine()->image.frames();
  change_display(cine()->id, [&](Display& display) { display.frame = (frame % frames + frames) % frames; });
}

void ViewState::select(Selection selection) {
  if (selection == highlight_.selected) return;
  highlight_.selected = std::move(selection);
  on_change(Change::selection);
  touch();
}

void ViewState::hover(std::optional<Pick> pick) {
  if (pick == highlight_.hovered) return;
  highlight_.hovered = pick;
  touch();
}

void ViewState::set_preview(std::optional<Layer> preview, std::vector<Layer> borders) {
  if (!preview && !preview_) return;
  preview_ = std::move(preview);
  preview_borders_ = std::move(borders);
  touch();
}

void ViewState::change_display(LayerId id, const std::function<void(Display&)>& change) {
  const Layer* layer = document.find(id);
  if (!layer) return;
  Display display = layer->display;
  change(display);
  if (display != layer->display) document.set_display(id, display);
}

void ViewState::set_visible(LayerId id, bool visible) {
  change_display(id, [visible](Display& display) { display.visible = visible; });
}

void ViewState::regroup(const std::string& step_name, LayerId id, Grouping grouping) {
  const Document::Gesture gesture(document, step_name);
  select({});
  if (!document.find(id)->styles().empty()) document.set({}, id, &Labelling::styles, {});
  document.set({}, id, &RegionTree::grouping, std::move(grouping));
}

void ViewState::touch() {
  ++revision_;
  on_redraw();
}

}  // namespace tessera
