#include "ui/views/measurement_marks.hpp"

#include <QPainterPath>
#include <numbers>

#include "core/base/text.hpp"
#include "core/document/picture_quality.hpp"
#include "core/document/readings.hpp"
#include "ui/theme.hpp"
#include "ui/views/annotations.hpp"
#include "ui/widgets/controls.hpp"

namespace tessera::ui {
namespace {

/// A measurement on the screen.
struct Mark {
  QPainterPath lines{};
  QPolygonF handles{};
  QRectF kept_clear{};  ///< What it measures or points at.
  QRectF anchor{};      ///< The caption goes beside this.
  QString caption{};
  bool measures = true;
};

QRectF square_about(QPointF centre, double radius) {
  return {centre - QPointF(radius, radius), QSizeF(2 * radius, 2 * radius)};
}

void add_ellipse(Mark& mark) {
  const QPointF centre = mark.handles[0];
  const QPointF first = mark.handles[1] - centre;
  const QPointF second = mark.handles[2] - centre;
  QPainterPath circle;
  circle.addEllipse(QPointF(), 1, 1);
  mark.lines = QTransform(first.x(), first.y(), second.x(), second.y(), centre.x(), centre.y()).map(circle);
}

void add_arrow(Mark& mark) {
  const QLineF shaft(mark.handles[0], mark.handles[1]);
  mark.lines.addPolygon(mark.handles);
  const auto barb = [&](double degrees) { return QLineF::fromPolar(12, shaft.angle() + degrees).p2() + shaft.p1(); };
  mark.lines.addPolygon(QPolygonF{barb(25), shaft.p1(), barb(-25)});
}

Mark mark_of(const Measurement& one, const SliceViewState& sight) {
  using enum Measurement::Kind;
  Mark mark;
  for (const Vec3& point : one.defining_points()) mark.handles << sight.position_of(point);
  if (one.kind == ellipse) add_ellipse(mark);
  if (one.kind == arrow) add_arrow(mark);
  if (one.kind == target) mark.lines.addEllipse(mark.handles.takeFirst(), 11, 11);
  if (one.kind == ruler || one.kind == angle) mark.lines.addPolygon(mark.handles);
  for (int first = 0; one.kind == diameters && first < 4; first += 2)
    mark.lines.addPolygon(QPolygonF(mark.handles.mid(first, 2)));
  mark.kept_clear = mark.lines.boundingRect();
  if (one.kind == ruler || one.kind == diameters) {
    // What is measured across is about as wide as it is long.
    const QLineF across(mark.handles[0], mark.handles[1]);
    mark.kept_clear |= square_about(across.center(), std::min(across.length() / 2, 50.0));
  }
  mark.anchor = mark.kept_clear;
  mark.measures = one.kind != arrow && one.kind != note;
  if (one.kind == arrow) mark.kept_clear |= square_about(mark.handles[0], 24);
  if (!mark.measures) mark.anchor = square_about(mark.handles.last(), 1);
  return mark;
}

QString caption_of(const Reading& reading, const SliceViewState& sight) {
  const Measurement& one = reading.measurement;
  // The Quality tab has their figures by these titles, and a long caption would hide the speckle that they compare.
  if (one.kind == Measurement::Kind::ellipse && sight.source().marks().recording) return qt(reading.title);
  if (one.kind == Measurement::Kind::target && reading.quantities.size() == 2)
    return qt(
        text("{}\n{:.2f} × {:.2f} mm", reading.title, reading.quantities[0].amount, reading.quantities[1].amount));
  QStringList lines{qt(one.name), qt(quantities_text(reading.quantities, "\n"))};
  if (one.kind == Measurement::Kind::ellipse && one.layer != 0 && !sight.beside)
    lines << "on " + qt(reading.layer).left(24);
  lines.removeAll("");
  return lines.join('\n');
}

/// A recording's targets, ellipses and rulers show in each of its pictures, on the same echoes.
std::optional<Reading> carried_reading(std::size_t index, const SliceViewState& sight) {
  using enum Measurement::Kind;
  const Opened& marks = sight.source().marks();
  const Measurement::Kind kind = marks.measurements[index].kind;
  const Layer& picture = sight.image_meant(0);
  if (!marks.recording || picture.image.metadata().unit != "dB" || (kind != target && kind != ellipse && kind != ruler))
    return {};
  Reading reading = reading_of(sight.family, index);
  reading.measurement = carried_to(picture, reading.measurement, sight.family);
  reading.quantities.clear();
  Vec3& place = reading.measurement.points[0];
  if (const auto widths = kind == target ? target_widths(picture.shown_frame(), place) : std::nullopt) {
    place = widths->peak;
    if (!std::isnan(widths->lateral + widths->axial))
      reading.quantities = {{"lateral", widths->lateral, "mm"}, {"axial", widths->axial, "mm"}};
  }
  return reading;
}

/// The first place around the anchor that covers least of `taken`, within the view.
QRectF place_for(QSizeF size, const QRectF& anchor, const std::vector<QRectF>& taken, const QRectF& view) {
  constexpr double gap = 7;
  const std::array lefts{anchor.right() + gap, anchor.center().x() - size.width() / 2,
                         anchor.left() - gap - size.width()};
  const std::array tops{anchor.bottom() + gap, anchor.center().y() - size.height() / 2,
                        anchor.top() - gap - size.height()};
  std::vector<QRectF> places;
  for (const auto& [column, row] : {std::pair(0, 1), {2, 1}, {1, 0}, {1, 2}, {0, 0}, {0, 2}, {2, 0}, {2, 2}}) {
    const double left = std::max(view.left(), std::min(lefts[column], view.right() - size.width()));
    const double top = std::max(view.top(), std::min(tops[row], view.bottom() - size.height()));
    places.emplace_back(QPointF(left, top), size);
  }
  return std::ranges::min(places, {}, [&](const QRectF& place) {
    double covered = 0;
    for (const QRectF& other : taken) covered += (place & other).width() * (place & other).height();
    return covered;
  });
}

void draw_mark(QPainter& painter, const Mark& mark) {
  painter.setBrush(Qt::NoBrush);
  for (const QPen& pen : {QPen(QColor(0, 0, 0, 170), 3), QPen(mark.measures ? colours::green : colours::amber, 1.5)}) {
    painter.setPen(pen);
    painter.drawPath(mark.lines);
    const QPolygonF dots = mark.measures ? mark.handles : mark.lines.isEmpty() ? mark.handles : QPolygonF();
    for (const QPointF& dot : dots) painter.drawEllipse(dot, 1.7, 1.7);
  }
}

}  // namespace

void draw_measurements(QPainter& painter, const SliceViewState& sight) {
  const QRectF view = QRect({}, sight.size).adjusted(22, 22, -22, -22);
  const std::vector<Measurement>& all = sight.source().marks().measurements;
  std::vector<Mark> marks;
  std::vector<QRectF> taken;
  for (std::size_t i = 0; i < all.size(); ++i) {
    const std::optional<Measurement> seen = sight.seen(all[i]);
    const std::optional<Reading> reading = seen ? reading_of(sight.family, i) : carried_reading(i, sight);
    if (!reading) continue;
    Mark& mark = marks.emplace_back(mark_of(seen.value_or(reading->measurement), sight));
    if (!seen && all[i].kind != Measurement::Kind::ruler) mark.handles.clear();
    mark.caption = caption_of(*reading, sight);
    taken.push_back(mark.kept_clear);
    draw_mark(painter, mark);
  }
  for (const Mark& mark : marks) {
    if (mark.caption.isEmpty() || !mark.anchor.adjusted(-23, -23, 23, 23).intersects(view)) continue;
    const QSizeF size = painter.boundingRect(view, Qt::AlignLeft, mark.caption).size() + QSizeF(6, 2);
    const QRectF place = place_for(size, mark.anchor, taken, view);
    taken.push_back(place);
    painter.fillRect(place, QColor(0, 0, 0, 110));
    draw_caption(painter, place.adjusted(3, 1, 9, 9), Qt::AlignLeft, mark.caption, colours::ink);
  }
}

}  // namespace tessera::ui
