#include "ui/views/axes.hpp"

#include "core/image/crop.hpp"
#include "ui/theme.hpp"
#include "ui/views/annotations.hpp"

namespace tessera::ui {

void draw_axes(QPainter& painter, const SliceViewState& sight) {
  constexpr double tick = 5;
  const Image& image = sight.source().image;
  const auto corners = corners_of({{0, 1.0 * image.size().x}, {0, 1.0 * image.size().y}}, image);
  const QRectF picture = QRectF(sight.position_of(corners[0]), sight.position_of(corners[2])).normalized() &
                         QRectF(QRect({}, sight.size).adjusted(46, 22, -4, -4));
  if (picture.isEmpty()) return;
  const double step = round_length(90 * sight.viewport().pixel_size);
  const auto label = [&](QPointF at, int alignment, double value, bool with_unit) {
    const QRectF room(at.x() - (alignment == Qt::AlignRight ? 80 : 40), at.y() - 8, 80, 16);
    draw_caption(painter, room, alignment | Qt::AlignVCenter, QString::number(value) + (with_unit ? " mm" : ""),
                 colours::ink);
  };
  painter.save();
  painter.setFont({painter.font().family(), 8});
  for (const int axis : {0, 1}) {
    bool is_first = true;
    for (int count = qCeil(corners[0][axis] / step); count * step <= corners[2][axis]; ++count) {
      const QPointF at = sight.position_of(Vec3{1, 1, 0} * (count * step));
      const QPointF foot = axis == 0 ? QPointF(at.x(), picture.top()) : QPointF(picture.left(), at.y());
      if (!picture.adjusted(-1, -1, 1, 1).contains(foot)) continue;
      const QPointF outward = axis == 0 ? QPointF(0, -1) : QPointF(-1, 0);
      painter.setPen(colours::ink);
      painter.drawLine(foot, foot + tick * outward);
      label(foot + (axis == 0 ? 13 : 9) * outward, axis == 0 ? Qt::AlignHCenter : Qt::AlignRight, count * step,
            std::exchange(is_first, false));
    }
  }
  painter.restore();
}

}  // namespace tessera::ui
