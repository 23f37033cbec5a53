#include "ui/views/slice_view.hpp"

#include <QMouseEvent>
#include <QPainter>

#include "ui/theme.hpp"
#include "ui/views/annotations.hpp"
#include "ui/views/wipe.hpp"
#include "ui/widgets/controls.hpp"

namespace tessera::ui {

SliceView::SliceView(Model& model, const ToolHolder& tools, Orientation orientation, bool beside)
    : model_(model), tools_(tools), orientation_(orientation), beside_(beside) {
  setObjectName(orientation_name(orientation));
  if (beside) setObjectName(orientation == Orientation::axial ? "Beside" : objectName() + " beside");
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

SliceViewState SliceView::sight() const {
  return {model_.shown(),
          orientation_,
          beside_,
          model_.navigation.turn(),
          model_.navigation.cursor_world(),
          camera(),
          size(),
          beside_ ? model_.labels_beside() : model_.neighbours()};
}

void SliceView::fit() {
  camera() = {};
  model_.redraw();
}

void SliceView::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.fillRect(rect(), colours::canvas);
  if (!model_.source()) return;

  const SliceViewState seen = sight();
  if (seen.plane().axis() == 2) model_.navigation.set_slice_viewport(seen.viewport());
  const Viewport pixels = seen.viewport(devicePixelRatioF());
  if (pixels != drawn_viewport_ || model_.revision() != drawn_revision_) {
    picture_ = render_slice(seen.drawn(), pixels, model_.highlight());
    drawn_viewport_ = pixels;
    drawn_revision_ = model_.revision();
  }
  painter.drawImage(rect(), as_qimage(picture_));
  painter.setRenderHint(QPainter::Antialiasing);
  const MarksInUse task = model_.task_marks();
  const MarksInUse tool = tools_.active().description().marks;
  annotate(painter, seen,
           {.cursor = model_.navigation.is_placed(),
            .identity = !model_.preferences().anonymous,
            .marks = {task.seeds || tool.seeds, task.area || tool.area}});
  tools_.active().draw(painter, *this);
  draw_wipe(painter, seen);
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
  if (const Layer* wiped = wipe_at(sight(), event->position(), tools_.active().only_looks())) {
    wiping_ = wiped->id;
    return;
  }
  if ((sight().linked() || (beside_ && !sight().neighbours.empty())) && !tools_.active().only_looks())
    return model_.said(Severity::hint, "This view shows another study. To edit that, choose it in the list of layers.");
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
  if (wiping_ != 0)
    return model_.change_display(
        wiping_, [&](Display& display) { display.opacity = std::clamp(event->position().x() / width(), 0.0, 1.0); });
  const Pointer pointer = pointer_at(event->position(), event->modifiers());
  if (dragging_ == &tools_.active()) dragging_->drag(pointer);
  point(pointer);
}

void SliceView::mouseReleaseEvent(QMouseEvent* event) {
  wiping_ = 0;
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
  if (model_.source() && tools_.active().take_key(key, event->modifiers())) return;
  if (model_.source() && (key == Qt::Key_Return || key == Qt::Key_Enter)) return tools_.active().confirm();
  if (model_.source() && key >= Qt::Key_Left && key <= Qt::Key_Down && event->modifiers().testFlag(Qt::ShiftModifier)) {
    const Vec3 along = key == Qt::Key_Left || key == Qt::Key_Right ? plane().right() : plane().down();
    const double step = step_along(model_.source()->image.geometry(), along) * (key <= Qt::Key_Up ? -1 : 1);
    return model_.navigation.move_cursor_to(model_.navigation.cursor_world() + along * step);
  }
  if (!model_.source() || !steps.contains(key)) return QWidget::keyPressEvent(event);
  step(steps.at(event->key()));
}

void SliceView::leaveEvent(QEvent* /*event*/) {
  tools_.active().hover(nullptr);
  model_.pointed(std::nullopt);
}

void SliceView::step(int slices) {
  model_.navigation.move_cursor_to(model_.navigation.cursor_world() + plane().step() * slices);
}

void SliceView::zoom_about(QPointF position, double factor) {
  const Vec3 fixed = viewport().world_at(position.x(), position.y());
  camera().zoom = std::clamp(camera().zoom * factor, 0.2, 2000.0);
  camera().pan = camera().pan + (fixed - viewport().world_at(position.x(), position.y()));
  model_.redraw();
}

}  // namespace tessera::ui
