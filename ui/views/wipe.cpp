#include "ui/views/wipe.hpp"

#include "ui/theme.hpp"

namespace tessera::ui {
namespace {

constexpr double wipe_handle_radius = 10;

const Layer* wiped_layer(const SliceViewState& sight) {
  const auto is_wiped = [](const Layer& layer) {
    return layer.is<Intensities>() && layer.display.visible && layer.display.overlay == Overlay::wipe;
  };
  const Layer* top =
      topmost(sight.layers(), [&](const Layer& layer) { return is_wiped(layer) || covers_all_under_it(layer); });
  return top && is_wiped(*top) ? top : nullptr;
}

/// Off the middle, where the crosshair and the directions' letters are.
QPointF wipe_handle(const Layer& layer, const SliceViewState& sight) {
  return {layer.display.opacity * sight.size.width(), 0.7 * sight.size.height()};
}

}  // namespace

void draw_wipe(QPainter& painter, const SliceViewState& sight) {
  const Layer* layer = wiped_layer(sight);
  if (!layer) return;
  const QPointF handle = wipe_handle(*layer, sight);
  for (const QPen& pen : {QPen(QColor(0, 0, 0, 160), 3), QPen(colours::ink, 1)}) {
    painter.setPen(pen);
    painter.drawLine(QLineF(handle.x(), 0, handle.x(), sight.size.height()));
  }
  painter.setBrush(colours::panel);
  painter.drawEllipse(handle, wipe_handle_radius, wipe_handle_radius);
  for (const double side : {-1, 1})
    painter.drawPolyline(
        QPolygonF{handle + QPointF(3 * side, -3.5), handle + QPointF(6.5 * side, 0), handle + QPointF(3 * side, 3.5)});
}

const Layer* wipe_at(const SliceViewState& sight, QPointF position, bool whole_line) {
  const Layer* layer = wiped_layer(sight);
  if (!layer) return nullptr;
  const QLineF way(wipe_handle(*layer, sight), position);
  return way.length() <= wipe_handle_radius + 2 || (whole_line && std::abs(way.dx()) <= 5) ? layer : nullptr;
}

}  // namespace tessera::ui
