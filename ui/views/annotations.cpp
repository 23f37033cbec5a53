#include "ui/views/annotations.hpp"

#include "core/image/crop.hpp"
#include "core/image/recording.hpp"
#include "ui/theme.hpp"
#include "ui/widgets/controls.hpp"

namespace tessera::ui {
namespace {

/// Each line is where another view's slice cuts this one, in that view's colour.
void draw_crosshair(QPainter& painter, const Model& model, const SliceView& view) {
  const Image& image = model.source()->image;
  const int own_axis = view.plane().axis();
  const QPointF centre = view.position_of(model.cursor_world());
  for (const Orientation other : {Orientation::axial, Orientation::coronal, Orientation::sagittal}) {
    const int axis = SlicePlane(image, other).axis();
    if (axis == own_axis) continue;
    const Vec3 along = image.geometry().to_world.axes[3 - axis - own_axis];
    const QLineF line = QLineF(centre, view.position_of(model.cursor_world() + along)).unitVector();
    QColor colour = orientation_colour(other);
    colour.setAlpha(140);
    painter.setPen(QPen(colour, 1));
    for (const int side : {-1, 1}) painter.drawLine(line.pointAt(side * 9), line.pointAt(side * 2e4));
  }
}

void draw_seeds(QPainter& painter, const Model& model, const SliceView& view) {
  const int axis = view.plane().axis();
  for (const Seed& seed : model.source()->marks().seeds) {
    if (seed.at[axis] != model.cursor()[axis]) continue;
    const QPointF place = view.position_of(model.source()->image.geometry().to_world(centre_of(seed.at)));
    painter.setBrush(QColor(default_colour(seed.label.value_or(1))));
    for (const QPen& pen : {QPen(Qt::black, 3.5), QPen(Qt::white, 1.5)}) {
      painter.setPen(pen);
      painter.drawEllipse(place, 4.5, 4.5);
    }
  }
}

void draw_area(QPainter& painter, const Model& model, const SliceView& view) {
  const Layer& source = *model.source();
  if (!source.marks().area) return;
  const Box box = box_of(*source.marks().area, source.image.size());
  const int axis = view.plane().axis(), slice = model.cursor()[axis];
  if (slice < box.corner[axis] || slice >= box.corner[axis] + box.size[axis]) return;
  QPolygonF outline;
  for (const Vec3& corner : corners_across(box, axis, slice, source.image)) outline << view.position_of(corner);
  painter.setBrush(Qt::NoBrush);
  for (const QPen& pen : {QPen(QColor(0, 0, 0, 170), 3), QPen(colours::amber, 1.3)}) {
    painter.setPen(pen);
    painter.drawPolygon(outline);
  }
  for (const QPointF& corner : outline) painter.fillRect(QRectF(corner - QPointF(3, 3), QSizeF(6, 6)), colours::amber);
}

void draw_measurements(QPainter& painter, const Layer& source, const SliceView& view) {
  using enum Measurement::Kind;
  painter.setBrush(Qt::NoBrush);
  for (const Measurement& one : source.marks().measurements) {
    if (!view.shows(one)) continue;
    const QPointF a = view.position_of(one.points[0]), b = view.position_of(one.points[1]),
                  c = view.position_of(one.points[2]);
    const QPolygonF handles = one.kind == ruler   ? QPolygonF{a, b}
                              : one.kind == angle ? QPolygonF{a, b, c}
                                                  : QPolygonF{a};
    const double across = QLineF(a, b).length();
    for (const QPen& pen : {QPen(QColor(0, 0, 0, 170), 3), QPen(colours::green, 1.5)}) {
      painter.setPen(pen);
      one.kind == ellipse ? painter.drawEllipse(a, across, QLineF(a, c).length()) : painter.drawPolyline(handles);
      for (const QPointF& handle : handles) painter.drawEllipse(handle, 2, 2);
    }
    draw_caption(painter, {(one.kind == ellipse ? a + QPointF(across, 0) : b) + QPointF(8, -8), QSizeF(200, 100)},
                 Qt::AlignLeft, qt(measurement_text(one, source.image, "\n")), colours::ink);
  }
}

void draw_corner_facts(QPainter& painter, const QRectF& area, const Model& model) {
  const Metadata& about = model.source()->image.metadata();
  if (about.modality.empty() || model.source()->marks().recording) return;
  const Interval window = model.source()->display.window;
  QStringList lines;
  if (!model.anonymous) lines << qt(about.patient_name) << qt(about.date);
  lines << QString("%1  W %2  L %3")
               .arg(qt(about.modality))
               .arg(rounded_within(window.high - window.low, window))
               .arg(rounded_within((window.high + window.low) / 2, window));
  lines.removeAll("");
  painter.save();
  painter.setFont(QFont(painter.font().family(), 8));
  draw_caption(painter, area, Qt::AlignLeft | Qt::AlignBottom, lines.join('\n'), colours::ink);
  painter.restore();
}

/// What the topmost image is, where that is not plain.
QString subject_of(const SliceView& view) {
  QString subject;
  for (const Layer* layer : view.layers()) {
    if (layer->is_labels() || !layer->display.visible) continue;
    const Metadata& metadata = layer->image.metadata();
    if (layer->display.overlay == Overlay::beside) subject = qt(layer->name);
    if (layer->is<Opened>() && layer->marks().recording) subject = QString("%1 m/s").arg(nominal_speed);
    if (!metadata.frame_speeds.empty())
      subject = QString(layer->image.frames() > 1 ? "%1 m/s" : "Best: %1 m/s")
                    .arg(metadata.frame_speeds[layer->display.frame]);
  }
  return subject;
}

void draw_letters(QPainter& painter, const QRectF& area, const SlicePlane& plane) {
  const auto letters = [&](int alignment, Vec3 direction) {
    draw_caption(painter, area, alignment, qt(direction_letters(direction)), colours::ink);
  };
  letters(Qt::AlignRight | Qt::AlignVCenter, plane.right());
  letters(Qt::AlignLeft | Qt::AlignVCenter, plane.right() * -1);
  letters(Qt::AlignBottom | Qt::AlignHCenter, plane.down());
  letters(Qt::AlignTop | Qt::AlignHCenter, plane.down() * -1);
}

void draw_scale_bar(QPainter& painter, const QRectF& area, const Geometry& geometry, const Viewport& view) {
  const Vec3 step = geometry.to_world.inverse().direction(view.right * view.pixel_size);
  double pixel_size = geometry.space == Space::patient ? view.pixel_size : length(step);
  QString unit_name = qt(geometry.unit_name());
  if (geometry.ground) {
    const PixelSize metres = geometry.ground->at(view.centre);
    pixel_size = std::hypot(step.x * metres.width, step.y * metres.height);
    unit_name = pixel_size > 10 ? "km" : "m";
    if (pixel_size > 10) pixel_size /= 1000;
  }
  const double most = pixel_size * std::min(140.0, area.width() / 4),
               decade = std::pow(10, std::floor(std::log10(most)));
  const double span = decade * (most >= 5 * decade ? 5 : most >= 2 * decade ? 2 : 1);
  const QPointF right = area.bottomRight() - QPointF(0, 3), left = right - QPointF(span / pixel_size, 0), tick(0, -4);
  const QPolygonF bar{left + tick, left, right, right + tick};
  for (const QPen& pen : {QPen(QColor(0, 0, 0, 150), 3), QPen(colours::ink, 1)}) {
    painter.setPen(pen);
    painter.drawPolyline(bar);
  }
  draw_caption(painter, area.adjusted(0, 0, -4, -7), Qt::AlignRight | Qt::AlignBottom,
               QString("%1 %2").arg(span).arg(unit_name), colours::ink);
}

}  // namespace

QColor orientation_colour(Orientation orientation) {
  return std::array{colours::red, colours::green, colours::amber}[static_cast<int>(orientation)];
}

void draw_caption(QPainter& painter, const QRectF& area, int alignment, const QString& words, QColor colour) {
  painter.setPen(QColor(0, 0, 0, 200));
  for (const QPointF shift : {QPointF(1, 1), QPointF(-1, 1), QPointF(1, -1), QPointF(-1, -1)}) {
    painter.drawText(area.translated(shift), alignment, words);
  }
  painter.setPen(colour);
  painter.drawText(area, alignment, words);
}

void annotate(QPainter& painter, const Model& model, const SliceView& view) {
  const Image& image = model.source()->image;
  const SlicePlane plane = view.plane();
  const QRectF area = view.rect().adjusted(9, 6, -9, -6);
  const bool patient = image.geometry().space == Space::patient && image.geometry().oriented;
  if (image.size().z > 1) {
    draw_crosshair(painter, model, view);
    draw_caption(painter, area, Qt::AlignLeft | Qt::AlignTop, patient ? orientation_name(plane.orientation()) : "Slice",
                 orientation_colour(plane.orientation()));
    draw_caption(painter, area, Qt::AlignRight | Qt::AlignTop,
                 QString("%1 / %2").arg(model.cursor()[plane.axis()] + 1).arg(image.size()[plane.axis()]),
                 colours::faint);
  }
  const QString subject = subject_of(view);
  subject.isEmpty() ? draw_corner_facts(painter, area, model)
                    : draw_caption(painter, area, Qt::AlignLeft | Qt::AlignBottom, subject, colours::ink);
  draw_measurements(painter, *model.source(), view);
  draw_seeds(painter, model, view);
  if (patient) draw_letters(painter, area, plane);
  if (image.geometry().space == Space::map)
    draw_caption(painter, area, Qt::AlignTop | Qt::AlignHCenter, "N", colours::ink);
  draw_area(painter, model, view);
  draw_scale_bar(painter, area, image.geometry(), view.viewport());
}

}  // namespace tessera::ui
