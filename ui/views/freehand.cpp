#include "ui/views/freehand.hpp"

#include <QPainter>

#include "ui/views/slice_view.hpp"

namespace tessera::ui {

Stencil stencil_of(const QPolygonF& line, const Affine& to_picture) {
  std::vector<Stencil::Point> outline;
  for (const QPointF& point : line) outline.push_back({point.x(), point.y()});
  return {outline, to_picture};
}

void draw_freehand(QPainter& painter, const QPolygonF& line, QColor colour, bool closed) {
  painter.setBrush(Qt::NoBrush);
  for (const QPen& pen : {QPen(QColor(0, 0, 0, 170), 4), QPen(colour, 2)}) {
    painter.setPen(pen);
    closed ? painter.drawPolygon(line) : painter.drawPolyline(line);
  }
}

QPolygonF FreehandTool::Line::on_screen() const {
  QPolygonF line;
  const SliceViewState sight = view->sight();
  for (const Vec3& point : points) line << sight.position_of(point);
  return line;
}

Stencil FreehandTool::Line::stencil() const {
  const Viewport viewport = view->viewport();
  Affine to_picture;
  for (int axis = 0; axis < 3; ++axis)
    to_picture.axes[axis] = Vec3{viewport.right[axis], viewport.down[axis], 0} * (1 / viewport.pixel_size);
  to_picture.origin = Vec3{viewport.width / 2.0, viewport.height / 2.0, 1} - to_picture.direction(viewport.centre);
  return stencil_of(on_screen(), to_picture);
}

void FreehandTool::press(const Pointer& pointer) {
  line_ = {&pointer.view, {}, pointer.modifiers};
  source_ = model().source_id();
  crosshair_ = model().navigation.cursor_world();
  drag(pointer);
}

void FreehandTool::drag(const Pointer& pointer) {
  // The wheel may step to another slice meanwhile, which is not drawn on.
  if (!line_.view || length(model().navigation.cursor_world() - crosshair_) > 1e-6) return;
  line_.points.push_back(pointer.world);
  model().redraw();
}

void FreehandTool::release() {
  const Line line = std::exchange(line_, {});
  if (line.view && source_ == model().source_id()) finish(line);
  model().redraw();
}

void FreehandTool::draw(QPainter& painter, const SliceView& view) const {
  if (&view == line_.view) draw_freehand(painter, line_.on_screen(), colour_of(line_), is_closed(line_));
}

}  // namespace tessera::ui
