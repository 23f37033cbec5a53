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

void Plot::show_curve(Table curve) {
  curve_ = std::move(curve);
  setFixedHeight(chart_height + legend_line * series_count());
  setToolTip(tooltip("Each line is scaled to fill the height. Point at the chart to read its values."));
  setVisible(point_count() > 1);
  update();
}

QRectF Plot::area() const { return rect().adjusted(12, height() - chart_height + 14, -12, -20); }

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
  const QRectF chart = area(), below(chart.left(), chart.bottom() + 3, chart.width(), 16);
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

  constexpr std::array inks{colours::blue, colours::amber, colours::green, colours::red, colours::faint};
  // The first series is drawn last, on top.
  for (int i = series_count() - 1; i >= 0; --i) {
    const Column& series = curve_.columns[i + 1];
    const auto [low, high] = std::ranges::minmax(series.values);
    QPolygonF line;
    for (int point = 0; point < point_count(); ++point) {
      line << QPointF(position_of(along[point]),
                      chart.bottom() - chart.height() * share_of(series.values[point], {low, high}, high > 30 * low));
    }
    const QColor ink = inks[i % inks.size()];
    painter.setPen(QPen(ink, i == 0 ? 1.8 : 1.1));
    painter.setBrush(ink);
    painter.drawPolyline(line);
    painter.drawEllipse(line[read], 2, 2);
    const QRectF legend(chart.left(), 6 + legend_line * i, chart.width(), legend_line);
    painter.drawText(legend, Qt::AlignLeft, qt(series.title));
    painter.drawText(legend, Qt::AlignRight, plotted_number(series.values[read]));
  }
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
