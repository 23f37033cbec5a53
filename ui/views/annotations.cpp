#include "ui/views/annotations.hpp"

#include <QRegularExpression>
#include "core/document/picture_quality.hpp"
#include "core/image/crop.hpp"
#include "core/image/dates.hpp"
#include "core/image/resample.hpp"
#include "core/labels/points.hpp"
#include "core/view/shader.hpp"
#include "ui/theme.hpp"
#include "ui/views/axes.hpp"
#include "ui/views/measurement_marks.hpp"
#include "ui/widgets/controls.hpp"

namespace tessera::ui {
namespace {

/// Each line has the colour of the view whose slice it is.
void draw_crosshair(QPainter& painter, const SliceViewState& sight) {
  for (const Orientation other : orientations) {
    if (other == sight.orientation) continue;
    const QLineF line = crosshair_line(sight, other);
    QColor colour = orientation_colour(other);
    colour.setAlpha(140);
    painter.setPen(QPen(colour, 1));
    for (const int side : {-1, 1}) painter.drawLine(line.pointAt(side * 9), line.pointAt(side * 2e4));
  }
}

void draw_cursor(QPainter& painter, const SliceViewState& sight) {
  const QPointF centre = sight.position_of(sight.crosshair);
  for (const QPen& pen : {QPen(QColor(0, 0, 0, 170), 3), QPen(colours::ink, 1)}) {
    painter.setPen(pen);
    for (const QPointF way : {QPointF(1, 0), QPointF(-1, 0), QPointF(0, 1), QPointF(0, -1)})
      painter.drawLine(centre + 5 * way, centre + 12 * way);
  }
}

void draw_seeds(QPainter& painter, const SliceViewState& sight) {
  const Slab sheet = sight.sheet();
  for (const Seed& seed : sight.source().marks().seeds) {
    const Vec3 centre = sight.source().image.geometry().to_world(centre_of(seed.at));
    if (!sheet.holds(centre)) continue;
    painter.setBrush(QColor(default_colour(seed.label.value_or(1))));
    for (const QPen& pen : {QPen(Qt::black, 3.5), QPen(Qt::white, 1.5)}) {
      painter.setPen(pen);
      painter.drawEllipse(sight.position_of(centre), 4.5, 4.5);
    }
  }
}

/// A pixel alone would be lost among the others. The ring at the cursor is larger.
void draw_points(QPainter& painter, const SliceViewState& sight) {
  constexpr std::size_t most_rings = 20'000;
  const Viewport view = sight.viewport();
  for (const Layer* layer : sight.layers()) {
    const AttributeTable* table = layer->display.visible ? layer->attributes() : nullptr;
    if (!table || !table->only_fields || table->rows() > most_rings) continue;
    const double pixel = layer->image.geometry().spacing().x / view.pixel_size;
    const auto cursor = voxel_at(layer->image, sight.crosshair);
    painter.setBrush(Qt::NoBrush);
    for (std::size_t row = 0; row < table->rows(); ++row) {
      const auto place = point_of(*table, row, layer->image);
      const bool is_current = place && cursor && voxel_at(layer->image, *place) == cursor;
      if (!place || (!is_current && pixel > 5)) continue;
      const double radius = is_current ? std::max(18.0, 1.6 * pixel) : 3;
      for (const QPen& pen :
           {QPen(QColor(0, 0, 0, 170), 3.5), QPen(is_current ? QColor(Qt::white) : colours::amber, 1.5)}) {
        painter.setPen(pen);
        painter.drawEllipse(sight.position_of(*place), radius, radius);
      }
    }
  }
}

/// Where the view's plane cuts the edges of a box of the source, in order around it.
QPolygonF section_of(Box box, const SliceViewState& sight) {
  const Affine& to_world = sight.source().image.geometry().to_world;
  const Viewport view = sight.viewport();
  const auto corner = [&](int bits) {
    const Voxel far{(bits & 1) * box.size.x, (bits >> 1 & 1) * box.size.y, (bits >> 2) * box.size.z};
    return to_world(centre_of(box.outer(far)) - Vec3{0.5, 0.5, 0.5});
  };
  QPolygonF section;
  for (int bits = 0; bits < 8; ++bits) {
    for (const int axis_bit : {1, 2, 4}) {
      const Vec3 from = corner(bits);
      const Vec3 to = corner(bits | axis_bit);
      const double start = dot(from - view.centre, view.normal());
      const double end = dot(to - view.centre, view.normal());
      if (start * end < 0) section << sight.position_of(from + (to - from) * (start / (start - end)));
    }
  }
  const QPointF middle = section.boundingRect().center();
  std::ranges::sort(section, {}, [&](QPointF point) { return QLineF(middle, point).angle(); });
  return section;
}

void draw_area(QPainter& painter, const SliceViewState& sight) {
  const Layer& source = sight.source();
  if (!source.marks().area) return;
  const QPolygonF outline = section_of(box_of(*source.marks().area, source.image.size()), sight);
  painter.setBrush(Qt::NoBrush);
  for (const QPen& pen : {QPen(QColor(0, 0, 0, 170), 3), QPen(colours::amber, 1.3)}) {
    painter.setPen(pen);
    painter.drawPolygon(outline);
  }
  for (const QPointF& corner : sight.plane().turned() ? QPolygonF() : outline)
    painter.fillRect(QRectF(corner - QPointF(3, 3), QSizeF(6, 6)), colours::amber);
}

QFont small_font(const QPainter& painter) { return {painter.font().family(), 8}; }

void draw_corner_facts(QPainter& painter, const QRectF& area, const SliceViewState& sight, bool identity) {
  const Layer& layer = sight.beside ? sight.image_meant(0) : sight.source();
  const Metadata& about = layer.image.metadata();
  const Interval window = layer.display.window;
  QStringList lines;
  const auto is_beside = [](const Layer* other) {
    return other->display.visible && other->display.overlay == Overlay::beside;
  };
  if (std::ranges::any_of(sight.family, is_beside)) lines << qt(layer.name);
  if (has_dates(layer.image)) lines << qt(date_text(about.frame_dates[layer.display.frame]));
  if (layer.is_overview()) lines << "Overview of " + qt(size_text(about.window_in->size)) + " pixels";
  if (layer.image.geometry().space == Space::map) lines << system_name(layer.image.geometry());
  if (identity) lines << qt(about.patient_name) << qt(about.date);
  if (!about.modality.empty() || (sight.beside && layer.image.geometry().space == Space::patient)) {
    lines << QString("%1  W %2  L %3")
                 .arg(qt(about.modality))
                 .arg(rounded_within(window.high - window.low, window))
                 .arg(rounded_within((window.high + window.low) / 2, window))
                 .trimmed();
  }
  if (layer.display.slab > 0 && layer.image.size().z > 1)
    lines << QString("%1 of %2 mm")
                 .arg(projection_names[static_cast<int>(layer.display.projection)])
                 .arg(layer.display.slab);
  lines.removeAll("");
  painter.save();
  painter.setFont(small_font(painter));
  draw_caption(painter, area, Qt::AlignLeft | Qt::AlignBottom, lines.join('\n'), colours::ink);
  painter.restore();
}

/// The speed of sound that the topmost image was formed with, if it was.
QString speed_of(const SliceViewState& sight) {
  QString speed;
  for (const Layer* layer : sight.layers()) {
    if (layer->is_labels() || !layer->display.visible) continue;
    const QString own = qt(focusing_text(*layer));
    if (!own.isEmpty()) speed = layer->origin.product == "best" ? "Best: " + own : own;
  }
  return speed;
}

/// For the topmost image that is drawn in colours of its values, or is in dB.
void draw_colour_bar(QPainter& painter, const QRectF& area, const SliceViewState& sight) {
  const Layer* coloured = nullptr;
  for (const Layer* layer : sight.layers()) {
    const Display& display = layer->display;
    const bool mapped = display.colour_map != ColourMap::grey || display.overlay == Overlay::fusion ||
                        layer->image.metadata().unit == "dB";
    if (layer->is<Intensities>() && display.visible && mapped && Shader(*layer).inputs() == 1) coloured = layer;
    if (covers_all_under_it(*layer) && coloured != layer) coloured = nullptr;
    if (layer->is<Intensities>() && display.visible && display.overlay == Overlay::difference) coloured = nullptr;
    if (layer->attributes() && display.visible && !display.colour_by.empty()) coloured = layer;
  }
  if (!coloured || area.height() < 130) return;
  const Interval window = coloured->display.window;
  const Shader shader(*coloured);
  QImage shades(1, 256, QImage::Format_RGB32);
  for (int y = 0; y < 256; ++y) {
    const double value = std::lerp(window.high, window.low, y / 255.0);
    const bool drawn = value >= coloured->display.threshold.value_or(value);
    shades.setPixel(0, y, drawn ? 0xFF000000 | shader(static_cast<float>(value)) : colours::line.rgb());
  }
  // Above the letter in the middle of the right edge.
  const QRectF bar(area.right() - 10, area.top() + 36, 10, std::clamp(area.height() / 2 - 64, 24.0, 160.0));
  painter.drawImage(bar, shades);
  painter.setPen(colours::faint);
  painter.setBrush(Qt::NoBrush);
  painter.drawRect(bar);
  painter.save();
  painter.setFont(small_font(painter));
  const QRectF labels(area.left(), bar.top() - 15, area.width(), bar.height() + 30);
  const QString top =
      QString("%1 %2").arg(rounded_within(window.high, window)).arg(qt(coloured->image.metadata().value_unit()));
  draw_caption(painter, labels, Qt::AlignRight | Qt::AlignTop, top.trimmed(), colours::ink);
  draw_caption(painter, labels, Qt::AlignRight | Qt::AlignBottom, QString::number(rounded_within(window.low, window)),
               colours::ink);
  painter.restore();
}

/// The plane's name, and its slice's number or how far it is turned from the stored slices.
void draw_title(QPainter& painter, const QRectF& area, const SliceViewState& sight, bool patient) {
  const Image& image = sight.source().image;
  const SlicePlane plane = sight.plane();
  draw_caption(painter, area, Qt::AlignLeft | Qt::AlignTop, patient ? orientation_name(plane.orientation()) : "Slice",
               orientation_colour(plane.orientation()));
  const int slice = nearest_voxel(image.geometry().to_world.inverse()(sight.crosshair))[plane.axis()];
  const double cosine = std::abs(dot(plane.normal(), SlicePlane(image, sight.orientation).normal()));
  const double degrees = qRadiansToDegrees(std::acos(std::min(1.0, cosine)));
  const QString place = degrees > 0.05 ? QString("turned %1°").arg(degrees, 0, 'f', degrees < 1 ? 1 : 0)
                                       : QString("%1 / %2").arg(slice + 1).arg(image.size()[plane.axis()]);
  // The numbers are the source's, and would be taken for another study's.
  if (!sight.beside) draw_caption(painter, area, Qt::AlignRight | Qt::AlignTop, place, colours::faint);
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
  const double span = round_length(pixel_size * std::min(140.0, area.width() / 4));
  const QPointF right = area.bottomRight() - QPointF(0, 3);
  const QPointF left = right - QPointF(span / pixel_size, 0);
  const QPointF tick(0, -4);
  const QPolygonF bar{left + tick, left, right, right + tick};
  for (const QPen& pen : {QPen(QColor(0, 0, 0, 150), 3), QPen(colours::ink, 1)}) {
    painter.setPen(pen);
    painter.drawPolyline(bar);
  }
  draw_caption(painter, area.adjusted(0, 0, -4, -7), Qt::AlignRight | Qt::AlignBottom,
               QString("%1 %2").arg(span).arg(unit_name), colours::ink);
}

}  // namespace

QString system_name(const Geometry& geometry) {
  // In WKT the name comes first and the code last.
  static const QRegularExpression code(R"(ID\["EPSG",(\d+)\]\]$)");
  const QString system = qt(geometry.crs);
  if (!system.contains('"')) return system.isEmpty() ? "No coordinate system" : system;
  static const QRegularExpression method(R"re(METHOD\["([^"]+)")re");
  QString name = system.section('"', 1, 1);
  if (name == "unknown" || name == "unnamed")
    name = method.match(system).hasMatch() ? method.match(system).captured(1) : "Latitude and longitude";
  const QString number = code.match(system).captured(1);
  return number.isEmpty() ? name : QString("%1 (EPSG:%2)").arg(name, number);
}

double round_length(double most) {
  const double decade = std::pow(10, std::floor(std::log10(most)));
  return decade * (most >= 5 * decade ? 5 : most >= 2 * decade ? 2 : 1);
}

QColor orientation_colour(Orientation orientation) {
  return std::array{colours::red, colours::green, colours::amber}[static_cast<int>(orientation)];
}

void draw_caption(QPainter& painter, const QRectF& area, int alignment, const QString& words, QColor colour) {
  // It does not show on black, and lets the words be read on snow or bone.
  const QRectF backing = painter.boundingRect(area, alignment, words).adjusted(-3, 0, 3, 0);
  if (!words.isEmpty()) painter.fillRect(backing, QColor(0, 0, 0, 150));
  painter.setPen(colour);
  painter.drawText(area, alignment, words);
}

QLineF crosshair_line(const SliceViewState& sight, Orientation other) {
  const SlicePlane own = sight.plane();
  const SlicePlane crossing(sight.source().image, other, sight.turn);
  const Vec3 along = own.turned() ? cross(own.normal(), crossing.normal())
                                  : sight.source().image.geometry().to_world.axes[3 - own.axis() - crossing.axis()];
  return QLineF(sight.position_of(sight.crosshair), sight.position_of(sight.crosshair + along)).unitVector();
}

void annotate(QPainter& painter, const SliceViewState& sight, const Dressing& dressing) {
  const Geometry& geometry = sight.source().image.geometry();
  const QRectF area = QRect({}, sight.size).adjusted(9, 6, -9, -6);
  const bool patient = geometry.space == Space::patient && geometry.oriented;
  const bool volume = sight.source().image.size().z > 1;
  if (dressing.crosshair && volume) draw_crosshair(painter, sight);
  if (dressing.cursor && !volume) draw_cursor(painter, sight);
  if (dressing.captions) {
    if (volume) draw_title(painter, area, sight, patient);
    const QString speed = speed_of(sight);
    speed.isEmpty()
        ? draw_corner_facts(painter, area, sight, dressing.identity)
        : draw_caption(painter, area,
                       (sight.source().marks().recording ? Qt::AlignRight : Qt::AlignLeft) | Qt::AlignBottom, speed,
                       colours::ink);
    if (patient) draw_letters(painter, area, sight.plane());
    if (geometry.space == Space::map) draw_caption(painter, area, Qt::AlignTop | Qt::AlignHCenter, "N", colours::ink);
  }
  draw_colour_bar(painter, area, sight);
  draw_measurements(painter, sight);
  draw_points(painter, sight);
  if (dressing.marks.seeds && !sight.linked()) draw_seeds(painter, sight);
  if (dressing.marks.area && !sight.linked()) draw_area(painter, sight);
  sight.source().marks().recording ? draw_axes(painter, sight)
                                   : draw_scale_bar(painter, area, geometry, sight.viewport());
}

}  // namespace tessera::ui
