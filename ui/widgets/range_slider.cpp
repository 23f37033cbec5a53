#include "ui/widgets/range_slider.hpp"

#include <QMouseEvent>
#include <QPainter>

#include "ui/theme.hpp"
#include "ui/widgets/controls.hpp"

namespace tessera::ui {
namespace {

constexpr double handle_radius = 7;

}  // namespace

RangeSlider::RangeSlider() { setFixedHeight(20); }

void RangeSlider::set_limits(Interval limits) {
  limits_ = {limits.low, limits.high > limits.low ? limits.high : limits.low + 1};
  update();
}

void RangeSlider::set_range(Interval range) {
  range_ = range;
  update();
}

double RangeSlider::position_of(double value) const {
  return handle_radius +
         (width() - 2 * handle_radius) * std::clamp((value - limits_.low) / (limits_.high - limits_.low), 0.0, 1.0);
}

void RangeSlider::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.setRenderHint(QPainter::Antialiasing);
  const double middle = height() / 2.0;
  for (const auto& [span, colour] : {std::pair(limits_, colours::line), std::pair(range_, colours::blue)}) {
    painter.setPen(QPen(colour, 4, Qt::SolidLine, Qt::RoundCap));
    painter.drawLine(QLineF(position_of(span.low), middle, position_of(span.high), middle));
  }
  painter.setPen(Qt::NoPen);
  painter.setBrush(colours::ink);
  for (const double value : {range_.low, range_.high})
    painter.drawEllipse({position_of(value), middle}, handle_radius, handle_radius);
}

void RangeSlider::mousePressEvent(QMouseEvent* event) {
  holding_low_ = 2 * event->position().x() < position_of(range_.low) + position_of(range_.high);
  mouseMoveEvent(event);
}

void RangeSlider::mouseMoveEvent(QMouseEvent* event) {
  const double share = (event->position().x() - handle_radius) / (width() - 2 * handle_radius);
  const double value = share <= 0   ? limits_.low
                       : share >= 1 ? limits_.high
                                    : rounded_within(std::lerp(limits_.low, limits_.high, share), limits_);
  set_range(holding_low_ ? Interval{std::min(value, range_.high), range_.high}
                         : Interval{range_.low, std::max(value, range_.low)});
  moved(range_);
}

}  // namespace tessera::ui
