#include "ui/views/map_figure.hpp"

#include <QLocale>
#include <QPdfWriter>

#include "core/base/version.hpp"
#include "core/image/crop.hpp"
#include "core/image/dates.hpp"
#include "core/image/spectral.hpp"
#include "core/view/shader.hpp"
#include "core/view/slice_renderer.hpp"
#include "ui/views/annotations.hpp"
#include "ui/widgets/controls.hpp"

namespace tessera::ui {
namespace {

constexpr QSizeF a4_page(2970, 2100);
constexpr double dots_in_unit = 300 / 254.0, page_margin = 130, side_width = 860, side_gap = 80;
constexpr QRectF room_for_map(page_margin + 70, 290, a4_page.width() - 2 * page_margin - 70 - side_width - side_gap,
                              1600);
constexpr QRgb paper_ink = 0x1A1A1A, paper_grey = 0x666666;

bool is_in_degrees(const Geometry& geometry) {
  return geometry.crs.starts_with("GEOG") || geometry.crs.starts_with("GEOD");
}

QString grouped(double value, double step) {
  return QLocale(QLocale::English)
      .toString(value, 'f', std::max(0, static_cast<int>(std::ceil(-std::log10(step) - 1e-9))));
}

/// `ways` are the letters for the positive and the negative direction.
QString coordinate_text(double value, double step, bool degrees, const char* ways) {
  if (!degrees) return grouped(value, step);
  if (std::abs(value) > 180) value = std::remainder(value, 360);
  return grouped(std::abs(value), step) + "° " + QChar(ways[value < 0 ? 1 : 0]);
}

void write_in(QPainter& painter, const QRectF& area, int alignment, const QString& words) {
  painter.drawText(area, alignment | Qt::AlignVCenter,
                   painter.fontMetrics().elidedText(words, Qt::ElideRight, qRound(area.width())));
}

/// Returns where it ends.
double write_paragraph(QPainter& painter, const QRectF& area, const QString& words) {
  QRectF taken;
  painter.drawText(area, Qt::TextWordWrap, words, &taken);
  return taken.bottom();
}

}  // namespace

MapFigure::MapFigure(Contents contents) : contents_(std::move(contents)), east_{INFINITY, -INFINITY}, north_(east_) {
  if (contents_.layers.back().is_labels()) legend_ = legend_of(contents_.layers.back(), contents_.runs);
  const Image& grid = contents_.layers.front().image;
  const Box box = contents_.part ? box_of(*contents_.part, grid.size()) : Box{{}, grid.size()};
  for (const int corner : {0, 1, 2, 3}) {
    const Vec3 world = geometry().to_world(centre_of(box.outer({corner % 2 * box.size.x, corner / 2 * box.size.y, 0})) -
                                           Vec3{0.5, 0.5, 0});
    east_ = {std::min(east_.low, world.x), std::max(east_.high, world.x)};
    north_ = {std::min(north_.low, world.y), std::max(north_.high, world.y)};
  }
  if (geometry().ground) {
    const PixelSize pixel = geometry().ground->at({(east_.low + east_.high) / 2, (north_.low + north_.high) / 2, 0});
    const auto metres_along = [&](Vec3 way) {
      const Vec3 step = geometry().to_world.inverse().direction(way);
      return std::hypot(step.x * pixel.width, step.y * pixel.height);
    };
    east_metres_ = metres_along({1, 0, 0});
    north_metres_ = metres_along({0, 1, 0});
  }
  const QSizeF ground((east_.high - east_.low) * east_metres_, (north_.high - north_.low) * north_metres_);
  frame_ = {room_for_map.topLeft(), ground.scaled(room_for_map.size(), Qt::KeepAspectRatio)};
}

void MapFigure::use_font(QPainter& painter, int size, bool bold) const {
  QFont font(contents_.font);
  font.setPixelSize(size);
  font.setBold(bold);
  font.setHintingPreference(QFont::PreferNoHinting);
  painter.setFont(font);
}

QPointF MapFigure::place_of(Vec3 world) const {
  return {frame_.left() + frame_.width() * (world.x - east_.low) / (east_.high - east_.low),
          frame_.top() + frame_.height() * (north_.high - world.y) / (north_.high - north_.low)};
}

void MapFigure::draw_map(QPainter& painter) const {
  // Degrees of longitude are shorter than those of latitude, so the picture is drawn square in those and then narrowed.
  const double pixel =
      std::max((east_.high - east_.low) / frame_.width(), (north_.high - north_.low) / frame_.height()) / dots_in_unit;
  const Viewport view{.width = std::max(1, qRound((east_.high - east_.low) / pixel)),
                      .height = std::max(1, qRound((north_.high - north_.low) / pixel)),
                      .centre = {(east_.low + east_.high) / 2, (north_.low + north_.high) / 2, 0},
                      .right = {1, 0, 0},
                      .down = {0, -1, 0},
                      .pixel_size = pixel,
                      .line_width = 4};
  std::vector<const Layer*> layers;
  for (const Layer& layer : contents_.layers) layers.push_back(&layer);
  Picture picture = render_slice(layers, view);
  std::ranges::replace(picture.pixels, 0U, 0xFFFFFFFF);
  painter.drawImage(frame_, as_qimage(picture).convertToFormat(QImage::Format_RGB32));
}

void MapFigure::draw_grid(QPainter& painter) const {
  constexpr double widest_gap = 620;
  constexpr double tick = 14;
  const bool degrees = is_in_degrees(geometry());
  use_font(painter, 27);
  for (const bool upright : {true, false}) {
    const Interval range = upright ? east_ : north_;
    const double step = round_length((range.high - range.low) *
                                     std::min(1.0, widest_gap / (upright ? frame_.width() : frame_.height())));
    for (auto line = static_cast<std::int64_t>(std::ceil(range.low / step));
         static_cast<double>(line) * step <= range.high; ++line) {
      const double value = static_cast<double>(line) * step;
      const QPointF at = place_of(upright ? Vec3{value, north_.low, 0} : Vec3{east_.low, value, 0});
      painter.setPen(QPen(QColor(0, 0, 0, 70), 1.2));
      painter.drawLine(at, upright ? QPointF(at.x(), frame_.top()) : QPointF(frame_.right(), at.y()));
      painter.save();
      painter.translate(at);
      if (!upright) painter.rotate(-90);
      const double outward = upright ? 1 : -1;
      painter.setPen(QPen(QColor(paper_ink), 2));
      painter.drawLine(QPointF(), QPointF(0, outward * tick));
      write_in(painter, {-150, outward * 38 - 20, 300, 40}, Qt::AlignHCenter,
               coordinate_text(value, step, degrees, upright ? "EW" : "NS"));
      painter.restore();
    }
  }
  painter.setPen(QPen(QColor(paper_ink), 2.5, Qt::SolidLine, Qt::SquareCap, Qt::MiterJoin));
  painter.drawRect(frame_);
}

double MapFigure::draw_classes(QPainter& painter, const QRectF& area) const {
  const Legend& legend = legend_.value();
  const bool has_estimates = !legend.accuracy.empty();
  constexpr std::size_t most_rows = 32;
  std::vector<Legend::Entry> entries = legend.entries;
  if (entries.size() > most_rows) {
    std::ranges::stable_sort(entries, std::greater(), &Legend::Entry::area);
    Legend::Entry rest{std::to_string(entries.size() - most_rows + 1) + " smaller classes", 0xFFFFFF};
    for (const Legend::Entry& entry : std::span(entries).subspan(most_rows - 1)) rest.area += entry.area;
    entries.resize(most_rows);
    entries.back() = rest;
  }
  const double height = std::min(62.0, (area.height() - 220) / static_cast<double>(entries.size() + 1));
  const int size = qRound(std::min(33.0, 0.74 * height));
  const double estimates = has_estimates ? 300 : 0;
  QRectF row(area.topLeft(), QSizeF(area.width(), height));
  const auto write_row = [&](const QString& name, const QString& mapped, const QString& estimated) {
    const double numbers = estimates + painter.fontMetrics().horizontalAdvance(mapped) + 20;
    write_in(painter, row.adjusted(name.isEmpty() ? 0 : height + 12, 0, -numbers, 0), Qt::AlignLeft, name);
    write_in(painter, row.adjusted(0, 0, -estimates, 0), Qt::AlignRight, mapped);
    write_in(painter, row, Qt::AlignRight, estimated);
    row.translate(0, height);
  };
  use_font(painter, std::min(size, 29), true);
  const QString unit = " (" + qt(legend.unit.name) + ")";
  write_in(painter, row, Qt::AlignLeft, "Legend");
  write_row({}, (has_estimates ? "Mapped" : "Area") + unit, has_estimates ? "Estimated" + unit : "");
  painter.drawLine(row.topLeft(), row.topRight());
  row.translate(0, 10);
  use_font(painter, size);
  for (const Legend::Entry& entry : entries) {
    const QRectF patch(row.left(), row.top() + 0.17 * height, 0.95 * height, 0.66 * height);
    painter.fillRect(patch, QColor(entry.colour));
    painter.drawRect(patch);
    write_row(qt(entry.name), qt(legend.unit.number(entry.area)),
              std::isnan(entry.estimate)
                  ? ""
                  : qt(legend.unit.number(entry.estimate) + " ± " + legend.unit.number(entry.ci95)));
  }
  use_font(painter, 25);
  painter.setPen(QColor(paper_grey));
  const QString extent = contents_.part ? "Areas are of the whole map. " : "";
  return write_paragraph(
      painter, {row.left(), row.top() + 14, row.width(), 200},
      extent + (has_estimates ? qt(legend.accuracy) : "Areas are as mapped, and not corrected for errors."));
}

double MapFigure::draw_ramp(QPainter& painter, const QRectF& area) const {
  const Layer& layer = contents_.layers.back();
  const Shader shader(layer);
  const std::vector<std::string> bands = band_keys(layer.image);
  use_font(painter, 29, true);
  const QString date =
      has_dates(layer.image) ? ", " + qt(date_text(layer.image.metadata().frame_dates[layer.display.frame])) : "";
  write_in(painter, {area.topLeft(), QSizeF(area.width(), 60)}, Qt::AlignLeft, qt(layer.name) + date);
  use_font(painter, 29);
  if (shader.inputs() == 3)
    return write_paragraph(
        painter, area.adjusted(0, 70, 0, 0),
        QString("Red, green and blue show the bands %1, %2 and %3.")
            .arg(qt(bands[shader.channel(0)]), qt(bands[shader.channel(1)]), qt(bands[shader.channel(2)])));
  const Interval window = layer.display.window;
  QImage shades(256, 1, QImage::Format_RGB32);
  for (int x = 0; x < 256; ++x)
    shades.setPixel(x, 0, 0xFF000000 | shader(static_cast<float>(std::lerp(window.low, window.high, x / 255.0))));
  const QRectF bar(area.left(), area.top() + 76, area.width(), 50);
  painter.drawImage(bar, shades);
  painter.drawRect(bar);
  const QString unit = qt(layer.image.metadata().value_unit());
  for (const auto& [share, alignment] :
       {std::pair(0.0, Qt::AlignLeft), {0.5, Qt::AlignHCenter}, {1.0, Qt::AlignRight}}) {
    const double value = rounded_within(std::lerp(window.low, window.high, share), window);
    write_in(painter, bar.translated(0, 54), alignment, QString("%1 %2").arg(value).arg(unit).trimmed());
  }
  return bar.bottom() + 60;
}

void MapFigure::draw_scale_bar(QPainter& painter, QPointF start, double room) const {
  const double metres_in_unit = (east_.high - east_.low) * east_metres_ / frame_.width();
  const double span = round_length(room * metres_in_unit);
  const double in_unit = geometry().ground && span >= 1000 ? 1000 : 1;
  const QString unit = !geometry().ground ? "map units" : in_unit == 1 ? "m" : "km";
  const double half = span / metres_in_unit / 2;
  use_font(painter, 27);
  painter.fillRect(QRectF(start, QSizeF(half, 16)), QColor(paper_ink));
  painter.drawRect(QRectF(start, QSizeF(2 * half, 16)));
  for (const int mark : {0, 1, 2}) {
    const QString number = QString::number(span / in_unit * mark / 2);
    const double left = start.x() + mark * half - painter.fontMetrics().horizontalAdvance(number) / 2.0;
    write_in(painter, {left, start.y() - 46, 300, 40}, Qt::AlignLeft, mark == 2 ? number + " " + unit : number);
  }
}

void MapFigure::draw_north_arrow(QPainter& painter, QPointF tip) const {
  const QPointF notch = tip + QPointF(0, 88);
  for (const int side : {-1, 1}) {
    painter.setBrush(side < 0 ? QColor(paper_ink) : QColor(Qt::white));
    painter.drawPolygon(QPolygonF{tip, tip + QPointF(side * 32, 112), notch});
  }
  painter.setBrush(Qt::NoBrush);
  use_font(painter, 36, true);
  write_in(painter, {tip.x() - 40, tip.y() - 52, 80, 48}, Qt::AlignHCenter, "N");
}

void MapFigure::draw(QPainter& painter) const {
  painter.setRenderHints(QPainter::Antialiasing | QPainter::LosslessImageRendering);
  const QPen pen(QColor(paper_ink), 1.6);
  const double left = std::min(frame_.right(), room_for_map.right()) + side_gap;
  const double right = left + side_width;
  // The whole is centred, however narrow the map is.
  painter.translate((a4_page.width() - page_margin - right) / 2, 0);
  painter.setPen(pen);
  use_font(painter, 64, true);
  write_in(painter, {frame_.left(), page_margin, right - frame_.left(), 110}, Qt::AlignLeft, contents_.title);
  draw_map(painter);
  draw_grid(painter);
  painter.setPen(pen);
  const QRectF side(left, frame_.top(), side_width, room_for_map.height() - 340);
  const double end = legend_ ? draw_classes(painter, side) : draw_ramp(painter, side);
  const double bottom = std::max(frame_.bottom(), end + 340);
  painter.setPen(pen);
  draw_scale_bar(painter, {left + 8, bottom - 166}, side_width - 300);
  draw_north_arrow(painter, {right - 40, bottom - 262});
  use_font(painter, 25);
  painter.setPen(QColor(paper_grey));
  const QString scale =
      geometry().ground
          ? QString(" Scale 1:%1 on A4.")
                .arg(grouped(
                    QString::number(1e4 * (east_.high - east_.low) * east_metres_ / frame_.width(), 'g', 3).toDouble(),
                    1))
          : "";
  write_paragraph(painter, {left, bottom - 106, side_width, 160},
                  QString("%1.%2%3 Made with Tessera %4.")
                      .arg(system_name(geometry()), is_in_degrees(geometry()) ? "" : " Grid north.", scale, version()));
}

QImage MapFigure::picture() const {
  QImage page((a4_page * dots_in_unit).toSize(), QImage::Format_RGB32);
  page.fill(Qt::white);
  {
    QPainter painter(&page);
    painter.scale(dots_in_unit, dots_in_unit);
    draw(painter);
  }
  const int dots_in_metre = qRound(1e4 * dots_in_unit);
  page.setDotsPerMeterX(dots_in_metre);
  page.setDotsPerMeterY(dots_in_metre);
  return page;
}

void MapFigure::print(QIODevice& pdf) const {
  QPdfWriter writer(&pdf);
  writer.setPageLayout({QPageSize(QPageSize::A4), QPageLayout::Landscape, {}});
  writer.setResolution(254);
  writer.setTitle(contents_.title);
  writer.setCreator("Tessera");
  QPainter painter(&writer);
  draw(painter);
}

}  // namespace tessera::ui
