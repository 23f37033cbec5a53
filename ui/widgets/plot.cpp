#include "ui/widgets/plot.hpp"

#include <QMouseEvent>
#include <QPainter>
#include <algorithm>
#include <cmath>

#include "ui/theme.hpp"
#include "ui/widgets/controls.hpp"

namespace tessera::ui {
namespace {

constexpr int legend_line = 14, chart_height = 104;

/// From 0 at `range.low` to 1 at `range.high`.
double share_of(double value, Interval range, bool logarithmic) {
  if (!(range.high > range.low)) return 0.5;
  if (logarithmic && range.low > 0) return std::log(value / range.low) / std::log(range.high / range.low);
  return (value - range.low) / (range.high - range.low);
}

QString plotted_number(double value) {
  return std::abs(value) >= 1000 ? QString::number(value, 'f', 0) : QString::number(value, 'g', 4);
}

}  // namespace

Plot::Plot() {
  setMouseTracking(true);
  hide();
}

void Plot::start(const std::string& title) { show_curve({{{"step", {}}, {title, {}}}}); }

void Plot::add(double value) {
  if (!std::isfinite(value)) return;
  curve_.columns[0].values.push_back(point_count() + 1);
  curve_.columns[1].values.push_back(value);
  show();
  update();
}

void Plot::show_curve(Table curve, Scale scale) {
  scale_ = scale;
  curve_ = std::move(curve);
  curve_.columns.erase(curve_.columns.begin() + 1, curve_.columns.begin() + curve_.places);
  curve_.columns.resize(std::min<std::size_t>(curve_.columns.size(), most_series + 1));
  setFixedHeight((scale == Scale::own ? chart_height : 2 * chart_height) + legend_line * series_count());
  setToolTip(tooltip(QString(scale == Scale::own ? "Each line is scaled to fill the height. " : "") +
                     "Point at the chart to read its values."));
  setVisible(point_count() > 1);
  update();
}

Interval Plot::range_of(int first, int count) const {
  Interval range{NAN, NAN};
  for (const Column& series : std::span(curve_.columns).subspan(first + 1, count)) {
    for (const double value : series.values) range = {std::fmin(range.low, value), std::fmax(range.high, value)};
  }
  return range;
}

QRectF Plot::area() const {
  return rect().adjusted(scale_ == Scale::own ? 12 : 52, legend_line * series_count() + 14, -12, -20);
}

double Plot::position_of(double x) const {
  const auto [low, high] = std::ranges::minmax(curve_.columns[0].values);
  return area().left() + area().width() * share_of(x, {low, high}, curve_.logarithmic);
}

int Plot::point_near(double position) const {
  const auto& all = curve_.columns[0].values;
  return static_cast<int>(
      std::ranges::min_element(all, {}, [&](double x) { return std::abs(position_of(x) - position); }) - all.begin());
}

void Plot::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(Qt::NoPen);
  painter.setBrush(colours::well);
  painter.drawRoundedRect(rect(), 6, 6);
  if (point_count() == 0) return;
  painter.setFont(QFont(font().family(), 8));
  const QRectF chart = area();
  const QRectF below(chart.left(), chart.bottom() + 3, chart.width(), 16);
  const auto& along = curve_.columns[0].values;
  const int read = point_near(pointer_.value_or(position_of(curve_.mark.value_or(along.back()))));
  const double upright = position_of(pointer_ ? along[read] : curve_.mark.value_or(along[read]));
  painter.setPen(colours::line);
  painter.drawLine(chart.bottomLeft(), chart.bottomRight());
  painter.setPen(colours::faint);
  painter.drawLine(QPointF(upright, chart.top()), QPointF(upright, chart.bottom()));
  painter.drawText(below, Qt::AlignLeft, plotted_number(std::ranges::min(along)));
  painter.drawText(below, Qt::AlignRight, plotted_number(std::ranges::max(along)));
  painter.setPen(colours::ink);
  painter.drawText(below, Qt::AlignHCenter, qt(curve_.columns[0].title) + ": " + plotted_number(along[read]));

  if (const Interval range = range_of(0, series_count()); scale_ == Scale::shared && !std::isnan(range.low)) {
    const QRectF axis(0, chart.top() - 6, chart.left() - 6, chart.height() + 12);
    painter.setPen(colours::faint);
    painter.drawText(axis, Qt::AlignRight | Qt::AlignTop, plotted_number(range.high));
    painter.drawText(axis, Qt::AlignRight | Qt::AlignBottom, plotted_number(range.low));
  }
  // The first series is drawn last, on top.
  for (int i = series_count() - 1; i >= 0; --i) draw_series(painter, i, read);
}

void Plot::draw_series(QPainter& painter, int index, int read) const {
  // In the order of the labels' own colours.
  constexpr std::array<QColor, most_series> inks{colours::blue, colours::green,           colours::amber,
                                                 colours::red,  QColor(0xC0, 0x84, 0xFC), colours::faint};
  const Column& series = curve_.columns[index + 1];
  const QRectF chart = area();
  const Interval range = scale_ == Scale::own ? range_of(index, 1) : range_of(0, series_count());
  const bool logarithmic = scale_ == Scale::own && range.high > 30 * range.low;
  const QColor ink = inks[index % inks.size()];
  painter.setPen(QPen(ink, index == 0 ? 1.8 : 1.1));
  painter.setBrush(ink);
  QPolygonF line;
  for (int point = 0; point < point_count(); ++point) {
    if (std::isnan(series.values[point])) continue;
    line << QPointF(position_of(curve_.columns[0].values[point]),
                    chart.bottom() - chart.height() * share_of(series.values[point], range, logarithmic));
    if (point == read) painter.drawEllipse(line.last(), 2, 2);
  }
  painter.drawPolyline(line);
  const QRectF legend(12, 6 + legend_line * index, width() - 24, legend_line);
  painter.drawText(legend, Qt::AlignLeft,
                   painter.fontMetrics().elidedText(qt(series.title), Qt::ElideMiddle, width() - 80));
  painter.drawText(legend, Qt::AlignRight,
                   std::isnan(series.values[read]) ? "no data" : plotted_number(series.values[read]));
}

void Plot::mousePressEvent(QMouseEvent* event) {
  if (point_count() > 0) clicked(point_near(event->position().x()));
}

void Plot::mouseMoveEvent(QMouseEvent* event) {
  pointer_ = event->position().x();
  update();
}

void Plot::leaveEvent(QEvent* /*event*/) {
  pointer_.reset();
  update();
}

}  // namespace tessera::ui
