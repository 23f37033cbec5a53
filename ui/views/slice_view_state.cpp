#include "ui/views/slice_view_state.hpp"

#include "core/document/neighbours.hpp"
#include "core/document/placement.hpp"
#include "core/document/readings.hpp"

namespace tessera::ui {
namespace {

bool is_drawn_beside(const Layer& layer) { return !layer.is_labels() && layer.display.overlay == Overlay::beside; }

}  // namespace

bool covers_all_under_it(const Layer& layer) {
  const Display& display = layer.display;
  const bool is_opaque = display.overlay == Overlay::blend && display.opacity >= 1 && !display.threshold;
  return layer.is<Intensities>() && display.visible && is_opaque;
}

Viewport SliceViewState::viewport() const {
  Viewport view = plane().fit_through(crosshair, size.width(), size.height());
  view.pixel_size *= 1.04 / camera.zoom;
  view.centre = view.centre + camera.pan;
  return view;
}

Viewport SliceViewState::viewport(double density) const {
  Viewport view = viewport();
  view.width = qRound(size.width() * density);
  view.height = qRound(size.height() * density);
  view.pixel_size /= density;
  view.line_width = std::max(1, static_cast<int>(density));
  if (linked()) view.crosshair = crosshair;
  return view;
}

QPointF SliceViewState::position_of(Vec3 world) const {
  const auto [x, y] = viewport().position_of(world);
  return {x, y};
}

Stroke SliceViewState::flat_stroke(Vec3 from, Vec3 to, double diameter) const {
  if (plane().turned()) return {.from = from, .to = to, .diameter = diameter, .sheet = sheet()};
  return {.from = from, .to = to, .diameter = diameter, .flat_axis = plane().axis()};
}

std::vector<const Layer*> SliceViewState::layers() const {
  std::vector<const Layer*> own = family;
  // A linked study matches the source only at the crosshair, so the source's labels would mislead there, as they
  // would among another image's own.
  const bool with_labels = !linked() && !(beside && !neighbours.empty());
  std::erase_if(
      own, [&](const Layer* layer) { return layer->is_labels() ? !with_labels : is_drawn_beside(*layer) != beside; });
  return own;
}

std::vector<const Layer*> SliceViewState::drawn() const {
  if (!beside) return with_neighbours(layers(), neighbours);
  std::vector<const Layer*> all = layers();
  all.insert(all.end(), neighbours.begin(), neighbours.end());
  return all;
}

const Layer& SliceViewState::image_meant(LayerId current) const {
  const Layer* meant = nullptr;
  for (const Layer* layer : layers()) {
    const Display& display = layer->display;
    if (!layer->is<Intensities>() || !display.visible || layer->id == 0) continue;
    const bool covers = beside || (display.overlay == Overlay::blend && display.opacity >= 1 && !display.threshold);
    if (!meant || meant->id != current || covers) meant = layer;
  }
  return meant ? *meant : source();
}

const Layer* SliceViewState::linked() const {
  const Layer* study =
      topmost(family, [this](const Layer& layer) { return beside && is_drawn_beside(layer) && layer.display.visible; });
  return study && study->link() ? study : nullptr;
}

Affine SliceViewState::placement() const { return linked() ? placement_of(*linked(), crosshair) : Affine(); }

std::optional<Measurement> SliceViewState::seen(const Measurement& measurement) const {
  const Layer* layer = layer_under(measurement, family);
  if (!layer || is_drawn_beside(*layer) != beside || (beside && layer != &image_meant(0))) return {};
  if (measurement.frame && measurement.frame != timekeeper_of(measurement, family).display.frame) return {};
  Measurement here = measurement;
  const Affine back = placement().inverse();
  for (Vec3& point : here.points) point = back(point);
  here.far_end = back(here.far_end);
  const SlicePlane slices = plane();
  const Vec3 normal = slices.normal();
  const Vec3 centre = viewport().centre;
  const double reach = 0.49 * std::abs(dot(slices.step(), normal));
  const auto in_slice = [&](Vec3 point) { return std::abs(dot(point - centre, normal)) < reach; };
  return std::ranges::all_of(here.defining_points(), in_slice) ? std::optional(here) : std::nullopt;
}

}  // namespace tessera::ui
