#include "ui/model.hpp"

#include <ranges>
#include "core/cpu/memory.hpp"
#include "core/document/neighbours.hpp"
#include "core/image/crop.hpp"

namespace tessera::ui {

namespace {

Voxel cursor_in(const Layer& source, const Viewing& viewing) {
  const Extent size = source.image.size();
  return viewing.cursor.value_or(Voxel{size.x / 2, size.y / 2, size.z / 2});
}

}  // namespace

Model::Model() {
  telling_.setSingleShot(true);
  connect(&telling_, &QTimer::timeout, this, &Model::tell_now);
  document.on_change = [this](Change change) {
    std::erase_if(highlight_.selected, [&](const Pick& pick) { return !document.find(pick.layer); });
    tell(overlap(change, Change::layers) ? change | Change::current | Change::selection : change);
    touch();
  };
}

void Model::follow(Change changes, QObject* owner, std::function<void()> listener) {
  changed_.listen(owner, [changes, listener = std::move(listener)](Change change) {
    if (overlap(changes, change)) listener();
  });
}

void Model::tell(Change change) {
  untold_ = untold_ | change;
  telling_.start();
}

void Model::tell_now() { changed_(std::exchange(untold_, Change::none)); }

Workspace Model::workspace() const { return {document.layers(), viewing_, runs, current() ? current()->id : 0}; }

std::vector<LayerId> Model::add(Workspace workspace) {
  std::map<LayerId, LayerId> ids;
  std::vector<LayerId> sources;
  for (LayerId next = document.next_id(); const Layer& layer : workspace.layers) ids[layer.id] = next++;
  for (Layer& layer : workspace.layers) {
    viewing_[ids[layer.id]] = workspace.viewing[layer.id];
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
  tell(Change::runs);
  make_current(ids[workspace.current]);
  return sources;
}

void Model::close(LayerId source) {
  if (!document.find(source) || document.in_gesture()) return;
  const std::string name = document.find(source)->name;
  document.close(source);
  viewing_.erase(source);
  plain_memory().release_idle();
  if (preview_ && preview_->source == source) preview_.reset();
  // Or they would be saved with the next patient's work.
  if (std::ranges::count(document.layers(), name, &Layer::name) == 0)
    std::erase_if(runs, [&](const PastRun& run) { return run.image == name; });
  tell(Change::runs);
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
  tell(Change::current | Change::selection);
  touch();
}

std::vector<const Layer*> Model::shown() const {
  auto layers = document.family(source_id());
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

std::vector<const Layer*> Model::neighbours() const {
  return source() ? neighbours_of(document, *source()) : std::vector<const Layer*>();
}

const Layer* Model::labels() const {
  if (const Layer* layer = current(); layer && layer->is_labels()) return layer;
  const auto family = document.family(source_id());
  for (const Layer* layer : std::views::reverse(family)) {
    if (layer->is_labels() && !layer->is<Strokes>() && layer->display.visible) return layer;
  }
  return nullptr;
}

const Layer* Model::values() const {
  const Layer* layer = current();
  return layer && layer->is<Intensities>() && !layer->link() ? layer : source();
}

const Layer* Model::cine() const {
  const Layer* found = nullptr;
  for (const Layer* layer : document.family(source_id())) {
    if (layer->image.frames() == 1 || !layer->display.visible) continue;
    if (layer == current()) return layer;
    found = layer;
  }
  return found;
}

Voxel Model::cursor() const { return source() ? cursor_in(*source(), viewing_of(source_id())) : Voxel(); }

Vec3 Model::crosshair_of(LayerId source) const {
  const Layer* layer = document.find(source);
  if (!layer) return {};
  const Viewing viewing = viewing_of(source);
  return layer->image.geometry().to_world(centre_of(cursor_in(*layer, viewing))) + viewing.offset;
}

void Model::move_cursor(Voxel to) {
  if (!source()) return;
  for (int axis = 0; axis < 3; ++axis) to[axis] = std::clamp(to[axis], 0, source()->image.size()[axis] - 1);
  viewing_[source_id()].cursor = to;
  viewing_[source_id()].offset = {};
  redraw();
}

void Model::move_cursor_to(Vec3 world) {
  if (!source()) return;
  const Affine& to_world = source()->image.geometry().to_world;
  const Voxel nearest = nearest_voxel(to_world.inverse()(world));
  if (!turn()) return move_cursor(nearest);
  if (!source()->image.size().contains(nearest)) return;
  viewing_[source_id()].cursor = nearest;
  viewing_[source_id()].offset = world - to_world(centre_of(nearest));
  redraw();
}

std::array<double, 2> Model::cursor_in_plane(const SlicePlane& plane) const {
  const Vec3 way = cursor_world() - plane.fit_through(cursor_world(), 1, 1).centre;
  return {dot(way, plane.right()), dot(way, plane.down())};
}

void Model::centre_on_cursor() {
  for (const Orientation orientation : orientations) {
    if (camera(orientation).zoom <= 1) continue;
    const SlicePlane plane(source()->image, orientation, turn());
    const auto [right, down] = cursor_in_plane(plane);
    camera(orientation).pan = plane.right() * right + plane.down() * down;
  }
  redraw();
}

std::optional<Turn> Model::turn() const { return viewing_of(source_id()).turn; }

bool Model::can_turn() const {
  return source() && source()->image.size().z > 1 && source()->image.geometry().space == Space::patient;
}

void Model::set_turn(const std::optional<Turn>& turn) {
  if (!can_turn() || turn == this->turn()) return;
  for (const Orientation orientation : orientations) {
    Vec3& pan = camera(orientation).pan;
    if (camera(orientation).zoom <= 1 && pan == Vec3()) continue;
    const SlicePlane before(source()->image, orientation, this->turn());
    const SlicePlane after(source()->image, orientation, turn);
    const auto [right_before, down_before] = cursor_in_plane(before);
    const auto [right_after, down_after] = cursor_in_plane(after);
    pan = after.right() * (dot(pan, before.right()) + right_after - right_before) +
          after.down() * (dot(pan, before.down()) + down_after - down_before);
  }
  viewing_[source_id()].turn = turn;
  if (!turn) viewing_[source_id()].offset = {};
  redraw();
}

void Model::set_task_marks(MarksInUse marks) {
  if (std::exchange(task_marks_, marks) != marks) redraw();
}

Viewing Model::viewing_of(LayerId source) const { return viewing_.contains(source) ? viewing_.at(source) : Viewing(); }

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
  tell(Change::selection);
  touch();
}

void Model::hover(std::optional<Pick> pick) {
  if (pick == highlight_.hovered) return;
  highlight_.hovered = pick;
  touch();
}

void Model::set_preview(std::optional<Layer> preview, std::vector<Layer> borders) {
  if (!preview && !preview_) return;
  preview_ = std::move(preview);
  preview_borders_ = std::move(borders);
  touch();
}

void Model::change_display(LayerId id, const std::function<void(Display&)>& change) {
  const Layer* layer = document.find(id);
  if (!layer) return;
  Display display = layer->display;
  change(display);
  if (display != layer->display) document.set_display(id, display);
}

void Model::regroup(const std::string& step_name, LayerId id, Grouping grouping) {
  const Document::Gesture gesture(document, step_name);
  select({});
  if (!document.find(id)->styles().empty()) document.set({}, id, &Labelling::styles, {});
  document.set({}, id, &RegionTree::grouping, std::move(grouping));
}

void Model::touch() {
  ++revision_;
  redraw();
}

}  // namespace tessera::ui
