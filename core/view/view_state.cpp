#include "core/view/view_state.hpp"

#include <ranges>

#include "core/cpu/memory.hpp"
#include "core/document/neighbours.hpp"

namespace tessera {

ViewState::ViewState() : navigation(document, [this] { return source(); }, [this] { on_redraw(); }) {
  document.on_change = [this](Change change) {
    std::erase_if(highlight_.selected, [&](const Pick& pick) { return !document.find(pick.layer); });
    on_change(overlap(change, Change::layers) ? change | Change::current | Change::selection : change);
    touch();
  };
}

Workspace ViewState::workspace() const {
  return {document.layers(), navigation.viewing, runs, current() ? current()->id : 0};
}

std::vector<LayerId> ViewState::add(Workspace workspace) {
  std::map<LayerId, LayerId> ids;
  std::vector<LayerId> sources;
  for (LayerId next = document.next_id(); const Layer& layer : workspace.layers) ids[layer.id] = next++;
  for (Layer& layer : workspace.layers) {
    navigation.viewing[ids[layer.id]] = workspace.viewing[layer.id];
    if (layer.source == 0) sources.push_back(ids[layer.id]);
    layer.source = ids[layer.source];
    if (auto* labels = layer.as<Labelling>()) {
      Statistics statistics = *labels->statistics;
      statistics.of.layer = ids[statistics.of.layer];
      labels->statistics = std::make_shared<const Statistics>(std::move(statistics));
    }
    if (auto* opened = layer.as<Opened>()) {
      // One whose layer had been closed must not pass to another.
      for (Measurement& one : opened->measurements) {
        if (one.layer != 0) one.layer = ids.contains(one.layer) && ids[one.layer] != 0 ? ids[one.layer] : -1;
      }
    }
    document.open(std::move(layer));
  }
  runs.insert(runs.end(), workspace.runs.begin(), workspace.runs.end());
  on_change(Change::runs);
  make_current(ids[workspace.current]);
  return sources;
}

void ViewState::close(LayerId source) {
  if (!document.find(source) || document.in_gesture()) return;
  const std::string name = document.find(source)->name;
  document.close(source);
  navigation.viewing.erase(source);
  plain_memory().release_idle();
  if (preview_ && preview_->source == source) preview_.reset();
  // Or they would be saved with the next patient's work.
  if (std::ranges::count(document.layers(), name, &Layer::name) == 0)
    std::erase_if(runs, [&](const PastRun& run) { return run.image == name; });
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
  if (source_id() != before) highlight_ = {};
  on_change(Change::current | Change::selection);
  touch();
}

std::vector<const Layer*> ViewState::shown() const {
  auto layers = family();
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

const Layer* ViewState::labels() const {
  if (const Layer* layer = current(); layer && layer->is_labels()) return layer;
  return topmost(family(),
                 [](const Layer& layer) { return layer.is_labels() && !layer.is<Strokes>() && layer.display.visible; });
}

const Layer* ViewState::values() const {
  const Layer* layer = current();
  return layer && layer->is<Intensities>() && !layer->link() ? layer : source();
}

const Layer* ViewState::cine() const {
  const auto plays = [](const Layer& layer) { return layer.image.frames() != 1 && layer.display.visible; };
  return current() && plays(*current()) ? current() : topmost(family(), plays);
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
