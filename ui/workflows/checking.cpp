#include "ui/workflows/checking.hpp"

#include "core/image/resample.hpp"
#include "core/labels/points.hpp"

namespace tessera::ui {
namespace {

/// Enough to tell what a pixel is part of.
constexpr double pixels_in_view = 60;

bool gives_answer(const Layer& layer, LayerId sample) {
  return layer.is_labels() && layer.id != sample && layer.display.visible;
}

/// The frame on show if it has data at a place, or else the nearest that has, if any.
std::optional<int> nearest_clear_frame(const Layer& series, Vec3 place) {
  const auto pixel = voxel_at(series.image, place);
  if (!pixel) return {};
  const auto distance = [&](int frame) { return std::abs(frame - series.display.frame); };
  std::optional<int> nearest;
  for (int frame = 0; frame < series.image.frames(); ++frame) {
    const bool is_clear = has_value(series.image.frame(frame).view().at(series.image.size().offset(*pixel)));
    if (is_clear && (!nearest || distance(frame) < distance(*nearest))) nearest = frame;
  }
  return nearest;
}

}  // namespace

Checking::Checking(Model& model) : model_(model) {
  model.follow(Change::history, this, [this] { follow_history(); });
}

const Layer* Checking::sample() const {
  if (model_.current() && holds_sample(*model_.current())) return model_.current();
  const Layer* labelled = point_ ? model_.document.find(sample_) : nullptr;
  return labelled && labelled->source == model_.source_id() ? labelled : topmost(model_.family(), holds_sample);
}

std::optional<std::size_t> Checking::current() const {
  const auto shows_map = [this](const Layer* layer) { return holds_classes(*layer) && gives_answer(*layer, sample_); };
  return sample() && sample()->id == sample_ && std::ranges::none_of(model_.family(), shows_map) ? point_
                                                                                                 : std::nullopt;
}

void Checking::begin() {
  const Layer points = *sample();
  Camera& camera = model_.navigation.camera(Orientation::axial);
  if (!point_ || sample_ != points.id) camera_before_ = camera;
  sample_ = points.id;
  labels_ = sample_labels(*points.attributes());
  begun();
  model_.set_preview({});
  for (const Layer* layer : model_.family()) {
    if (gives_answer(*layer, sample_)) model_.set_visible(layer->id, false);
  }
  model_.set_visible(sample_, true);
  model_.make_current(sample_);
  const Extent size = points.image.size();
  camera.zoom = std::max({camera.zoom, std::max(size.x, size.y) / pixels_in_view, 1.01});
}

void Checking::show(std::size_t point) {
  point_ = point;
  const Layer& points = *sample();
  const auto own = point_of(*points.attributes(), point, points.image);
  if (const auto place = own ? own : place_inside(points, static_cast<Label>(point + 1))) {
    model_.navigation.go_to(*place);
    const auto frame = model_.cine() ? nearest_clear_frame(*model_.cine(), *place) : std::nullopt;
    if (frame) model_.show_frame(*frame);
  }
  model_.tell(Change::selection);
}

void Checking::step(int by) {
  const auto count = static_cast<std::ptrdiff_t>(sample()->attributes()->rows());
  if (const auto point = current()) return show((static_cast<std::ptrdiff_t>(*point) + by + count) % count);
  begin();
  show((std::ranges::find(labels_, "") - labels_.begin()) % count);
}

void Checking::label(const std::string& name) {
  const auto point = current();
  if (!point) return step(0);
  labels_.at(*point) = name;
  label_point(model_.document, sample_, *point, name);
  for (std::size_t later = 1; later < labels_.size(); ++later) {
    if (labels_[(*point + later) % labels_.size()].empty()) return show((*point + later) % labels_.size());
  }
  model_.said(Severity::hint, "All points have their class. Estimate gives the accuracy and the areas.");
}

void Checking::finish() {
  if (!sample()) return;
  if (const Layer* map = map_sampled_by(model_.document, *sample())) model_.set_visible(map->id, true);
  if (point_ && sample()->id == sample_) model_.navigation.camera(Orientation::axial) = camera_before_;
  point_.reset();
  model_.tell(Change::selection);
  model_.redraw();
}

void Checking::follow_history() {
  if (!current()) return;
  const std::vector<std::string> before = std::exchange(labels_, sample_labels(*sample()->attributes()));
  const auto differing = std::ranges::mismatch(labels_, before).in1;
  if (differing != labels_.end()) show(differing - labels_.begin());
}

}  // namespace tessera::ui
