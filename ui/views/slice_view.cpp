#include "ui/views/slice_view.hpp"

#include <QMouseEvent>
#include <QPainter>

#include "ui/theme.hpp"
#include "ui/views/annotations.hpp"
#include "ui/widgets/controls.hpp"

namespace tessera::ui {

SliceView::SliceView(Model& model, Toolbox& tools, Orientation orientation)
    : model_(model), tools_(tools), orientation_(orientation) {
  setObjectName(orientation_name(orientation));
  setAccessibleName(objectName() + " view");
  setMouseTracking(true);
  setFocusPolicy(Qt::StrongFocus);
  setAttribute(Qt::WA_OpaquePaintEvent);
  setMinimumSize(120, 120);
  model.redraw.listen(this, [this] {
    setCursor(tools_.active().description().cursor);
    update();
  });
}

Viewport SliceView::viewport() const {
  const SlicePlane slices = plane();
  Viewport view = slices.fit(model_.cursor()[slices.axis()], width(), height());
  const auto [zoom, pan] = camera();
  view.pixel_size *= 1.04 / zoom;
  view.centre = view.centre + pan;
  return view;
}

QPointF SliceView::position_of(Vec3 world) const {
  const auto [x, y] = viewport().position_of(world);
  return {x, y};
}

std::vector<const Layer*> SliceView::layers() const {
  std::vector<const Layer*> own = model_.shown();
  std::erase_if(own, [&](const Layer* layer) {
    return !layer->is_labels() && (layer->display.overlay == Overlay::beside) == (leader_ == this);
  });
  return own;
}

bool SliceView::shows(const Measurement& measurement) const {
  if (measurement.frame && measurement.frame != model_.source()->display.frame) return false;
  const Affine to_index = model_.source()->image.geometry().to_world.inverse();
  const int axis = plane().axis();
  return std::ranges::all_of(
      std::span(measurement.points).first(measurement.kind == Measurement::Kind::ruler ? 2 : 3),
      [&](Vec3 point) { return std::abs(to_index(point)[axis] - model_.cursor()[axis]) < 0.25; });
}

void SliceView::fit() {
  camera() = {};
  model_.redraw();
}

void SliceView::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.fillRect(rect(), colours::canvas);
  if (!model_.source()) return;

  if (plane().axis() == 2) model_.set_slice_viewport(viewport());
  const double density = devicePixelRatioF();
  Viewport pixels = viewport();
  pixels.width = qRound(width() * density);
  pixels.height = qRound(height() * density);
  pixels.pixel_size /= density;
  if (pixels != drawn_viewport_ || model_.revision() != drawn_revision_) {
    picture_ = render_slice(layers(), pixels, model_.highlight());
    drawn_viewport_ = pixels;
    drawn_revision_ = model_.revision();
  }
  painter.drawImage(rect(), as_qimage(picture_));
  painter.setRenderHint(QPainter::Antialiasing);
  annotate(painter, model_, *this);
  tools_.active().draw(painter, *this);
}

Pointer SliceView::pointer_at(QPointF position, Qt::KeyboardModifiers modifiers) const {
  const Vec3 world = viewport().world_at(position.x(), position.y());
  return {*this, position, world, nearest_voxel(model_.source()->image.geometry().to_world.inverse()(world)),
          modifiers};
}

void SliceView::point(const Pointer& pointer) {
  tools_.active().hover(&pointer);
  model_.pointed(pointer.world);
}

void SliceView::mousePressEvent(QMouseEvent* event) {
  pressed_at_ = event->position();
  last_at_ = pressed_at_;
  if (!model_.source() || event->button() != Qt::LeftButton) return;
  dragging_ = &tools_.active();
  dragging_->press(pointer_at(event->position(), event->modifiers()));
}

void SliceView::mouseMoveEvent(QMouseEvent* event) {
  if (!model_.source()) return;
  const QPointF moved = event->position() - std::exchange(last_at_, event->position());
  if (event->buttons().testFlag(Qt::RightButton)) return zoom_about(pressed_at_, std::exp(-moved.y() / 150));
  if (event->buttons().testFlag(Qt::MiddleButton)) {
    const Viewport view = viewport();
    Vec3& pan = camera().pan;
    pan = pan - (view.right * moved.x() + view.down * moved.y()) * view.pixel_size;
    return model_.redraw();
  }
  const Pointer pointer = pointer_at(event->position(), event->modifiers());
  if (dragging_ == &tools_.active()) dragging_->drag(pointer);
  point(pointer);
}

void SliceView::mouseReleaseEvent(QMouseEvent* event) {
  if (event->button() == Qt::LeftButton && dragging_) std::exchange(dragging_, nullptr)->release();
}

void SliceView::mouseDoubleClickEvent(QMouseEvent* event) {
  if (event->button() != Qt::LeftButton || tools_.active().takes_double_clicks()) return mousePressEvent(event);
  double_clicked();
}

void SliceView::wheelEvent(QWheelEvent* event) {
  if (!model_.source()) return;
  const int turn = event->angleDelta().y();
  const Pointer pointer = pointer_at(event->position(), event->modifiers());
  const bool for_tool = event->modifiers() == Qt::NoModifier && tools_.active().takes_wheel(pointer);
  if (!for_tool && (event->modifiers().testFlag(Qt::ControlModifier) || model_.source()->image.size().z == 1)) {
    zoom_about(event->position(), std::pow(1.25, turn / 120.0));
  } else {
    // Touchpads send fractions of a notch.
    wheel_ += turn;
    for_tool ? tools_.active().turn_wheel(pointer, wheel_ / 120) : step(wheel_ / 120);
    wheel_ %= 120;
  }
  point(pointer_at(event->position(), event->modifiers()));
}

void SliceView::keyPressEvent(QKeyEvent* event) {
  static const std::map<int, int> steps{
      {Qt::Key_Up, 1}, {Qt::Key_Down, -1}, {Qt::Key_PageUp, 10}, {Qt::Key_PageDown, -10}};
  const int key = event->key();
  if (model_.source() && (key == Qt::Key_Return || key == Qt::Key_Enter)) return tools_.active().confirm();
  if (model_.source() && key >= Qt::Key_Left && key <= Qt::Key_Down && event->modifiers().testFlag(Qt::ShiftModifier)) {
    const Vec3 along = key == Qt::Key_Left || key == Qt::Key_Right ? plane().right() : plane().down();
    const Vec3 move =
        unit(model_.source()->image.geometry().to_world.inverse().direction(along)) * (key <= Qt::Key_Up ? -1 : 1);
    return model_.move_cursor(nearest_voxel(centre_of(model_.cursor()) + move));
  }
  if (!model_.source() || !steps.contains(key)) return QWidget::keyPressEvent(event);
  step(steps.at(event->key()));
}

void SliceView::leaveEvent(QEvent* /*event*/) {
  tools_.active().hover(nullptr);
  model_.pointed(std::nullopt);
}

void SliceView::step(int slices) {
  Voxel to = model_.cursor();
  to[plane().axis()] += slices;
  model_.move_cursor(to);
}

void SliceView::zoom_about(QPointF position, double factor) {
  const Vec3 fixed = viewport().world_at(position.x(), position.y());
  camera().zoom = std::clamp(camera().zoom * factor, 0.2, 2000.0);
  camera().pan = camera().pan + (fixed - viewport().world_at(position.x(), position.y()));
  model_.redraw();
}

}  // namespace tessera::ui
