#include "ui/widgets/plot.hpp"

#include <QPainter>
#include <algorithm>
#include <cmath>

#include "ui/theme.hpp"

namespace tessera::ui {

Plot::Plot() {
  setFixedHeight(112);
  hide();
}

void Plot::start(const QString& title) {
  title_ = title;
  values_.clear();
  setToolTip(title);
  update();
}

void Plot::add(double value) {
  if (!std::isfinite(value)) return;
  values_.push_back(value);
  show();
  update();
}

void Plot::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(Qt::NoPen);
  painter.setBrush(colours::well);
  painter.drawRoundedRect(rect(), 6, 6);
  painter.setFont(QFont(font().family(), 8));
  painter.setPen(colours::faint);
  painter.drawText(rect().adjusted(10, 6, -10, 0), Qt::AlignTop, title_);
  if (values_.empty()) return;

  const auto [low, high] = std::ranges::minmax(values_);
  const bool logarithmic = low > 0 && high > 30 * low;
  const auto scaled = [&](double value) { return logarithmic ? std::log(value) : value; };
  const QRectF area = rect().adjusted(58, 30, -12, -20);
  QPolygonF line;
  for (const double value : values_) {
    const double height = high > low ? (scaled(value) - scaled(low)) / (scaled(high) - scaled(low)) : 0.5;
    line << QPointF(area.left() + area.width() * static_cast<double>(line.size()) / std::max(point_count() - 1, 1),
                    area.bottom() - area.height() * height);
  }
  for (const auto& [value, y] : {std::pair(high, area.top()), std::pair(low, area.bottom())}) {
    painter.setPen(colours::line);
    painter.drawLine(QPointF(area.left(), y), QPointF(area.right(), y));
    painter.setPen(colours::faint);
    painter.drawText(QRectF(0, y - 8, area.left() - 6, 16), Qt::AlignRight | Qt::AlignVCenter,
                     QString::number(value, 'g', logarithmic ? 2 : 3));
  }
  const QRectF below(area.left(), area.bottom() + 3, area.width(), 16);
  painter.drawText(below, Qt::AlignLeft, "1");
  painter.drawText(below, Qt::AlignRight, QString::number(point_count()));
  painter.setPen(QPen(colours::blue, 1.8));
  painter.drawPolyline(line);
  painter.setBrush(colours::blue);
  painter.drawEllipse(line.back(), 2, 2);
}

}  // namespace tessera::ui
