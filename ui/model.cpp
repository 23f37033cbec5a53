#include "ui/model.hpp"

#include <ranges>
#include "core/image/crop.hpp"

namespace tessera::ui {

Model::Model() {
  telling_.setSingleShot(true);
  connect(&telling_, &QTimer::timeout, this, [this] { changed(); });
  document.on_change = [this] {
    std::erase_if(highlight_.selected, [&](const Pick& pick) { return !document.find(pick.layer); });
    telling_.start();
    touch();
  };
}

Workspace Model::workspace() const { return {document.layers(), viewing_, runs, current() ? current()->id : 0}; }

void Model::add(Workspace workspace) {
  const Document::Gesture gesture(document, "Open saved work");
  std::map<LayerId, LayerId> ids;
  for (Layer& layer : workspace.layers) {
    const LayerId saved = layer.id;
    layer.source = ids[layer.source];
    ids[saved] = document.add(std::move(layer));
    viewing_[ids[saved]] = workspace.viewing[saved];
  }
  runs.insert(runs.end(), workspace.runs.begin(), workspace.runs.end());
  make_current(ids[workspace.current]);
}

const Layer* Model::current() const {
  // When the current layer goes, its image takes over, or else the one opened last.
  const Layer* layer = document.find(current_);
  if (!layer) layer = document.find(last_source_);
  for (const Layer& other : std::views::reverse(document.layers())) {
    if (!layer && other.source == 0) layer = &other;
  }
  if (layer) last_source_ = layer->source != 0 ? layer->source : layer->id;
  return layer;
}

const Layer* Model::source() const { return current() ? document.find(last_source_) : nullptr; }

void Model::make_current(LayerId id) {
  const LayerId before = source_id();
  current_ = id;
  if (source_id() != before) highlight_ = {};
  telling_.start();
  touch();
}

std::vector<const Layer*> Model::shown() const {
  auto layers = document.family(source_id());
  if (!preview_ || preview_->source != source_id()) return layers;
  std::erase_if(
      layers, [&](const Layer* layer) { return layer->is_labels() == preview_->is_labels() && !layer->task.empty(); });
  layers.push_back(&*preview_);
  std::ranges::stable_sort(layers, {}, &Layer::kind);
  return layers;
}

const Layer* Model::labels() const {
  if (const Layer* layer = current(); layer && layer->is_labels()) return layer;
  const auto family = document.family(source_id());
  for (const Layer* layer : std::views::reverse(family)) {
    if (layer->is_labels() && layer->display.visible) return layer;
  }
  return nullptr;
}

Voxel Model::cursor() const {
  if (!source()) return {};
  const Extent size = source()->image.size();
  const auto found = viewing_.find(source_id());
  return (found != viewing_.end() ? found->second.cursor : std::nullopt)
      .value_or(Voxel{size.x / 2, size.y / 2, size.z / 2});
}

Vec3 Model::cursor_world() const {
  return source() ? source()->image.geometry().to_world(centre_of(cursor())) : Vec3();
}

void Model::move_cursor(Voxel to) {
  if (!source()) return;
  for (int axis = 0; axis < 3; ++axis) to[axis] = std::clamp(to[axis], 0, source()->image.size()[axis] - 1);
  viewing_[source_id()].cursor = to;
  redraw();
}

std::optional<Rectangle> Model::area_in_view() const {
  if (!source()) return {};
  const Viewport& view = slice_viewport_;
  const std::array corners{view.world_at(0, 0), view.world_at(view.width, 0), view.world_at(0, view.height),
                           view.world_at(view.width, view.height)};
  return area_around(corners, source()->image);
}

void Model::select(Selection selection) {
  if (selection == highlight_.selected) return;
  highlight_.selected = std::move(selection);
  telling_.start();
  touch();
}

void Model::hover(std::optional<Pick> pick) {
  if (pick == highlight_.hovered) return;
  highlight_.hovered = pick;
  touch();
}

void Model::set_preview(std::optional<Layer> preview) {
  if (!preview && !preview_) return;
  preview_ = std::move(preview);
  touch();
}

void Model::change_display(LayerId id, const std::function<void(Display&)>& change) {
  const Layer* layer = document.find(id);
  if (!layer) return;
  Display display = layer->display;
  change(display);
  if (display != layer->display) document.set_display(id, display);
}

void Model::touch() {
  ++revision_;
  redraw();
}

}  // namespace tessera::ui
