#include "ui/widgets/histogram.hpp"
#include <QMouseEvent>
#include <QPainter>
#include "core/image/robust_range.hpp"
#include "core/image/summary.hpp"
#include "ui/theme.hpp"

namespace tessera::ui {

Histogram::Histogram() {
  setObjectName("histogram");
  setFixedHeight(38);
  setCursor(Qt::SizeHorCursor);
  setToolTip("How many voxels have each value. Drag an end of the window to move it.");
}

void Histogram::show_values(const Image& frame, Interval window) {
  window_ = window;
  update();
  if (const std::pair now(frame.buffer()->id(), frame.first_frame()); std::exchange(counted_, now) == now) return;
  std::vector<float> values = scattered_values(frame, 20'000, 0);
  std::erase_if(values, [typical = RobustRange::of(values)](float value) { return !typical.holds(value); });
  range_ = values.empty() ? window : Interval{std::ranges::min(values), std::ranges::max(values)};
  if (range_.high == range_.low) range_.high += std::max(1.0, std::abs(range_.low));
  counts_ = {};
  for (const float value : values)
    ++counts_[std::lround((value - range_.low) / (range_.high - range_.low) * static_cast<double>(counts_.size() - 1))];
}

void Histogram::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  const auto position_of = [&](double value) {
    return std::clamp((value - range_.low) / (range_.high - range_.low), 0.0, 1.0) * width();
  };
  painter.fillRect(rect(), colours::well);
  painter.fillRect(QRectF(QPointF(position_of(window_.low), 0), QPointF(position_of(window_.high), height())),
                   QColor(0x2B, 0x46, 0x73));
  const double bar = 1.0 * width() / static_cast<double>(counts_.size());
  const double tallest = std::log1p(std::max(1, std::ranges::max(counts_)));
  for (double x = 0; const int count : counts_) {
    painter.fillRect(QRectF(x, height(), bar, (2 - height()) * std::log1p(count) / tallest), colours::faint);
    x += bar;
  }
}

void Histogram::mousePressEvent(QMouseEvent* event) {
  moving_low_ =
      value_at(event->position().x()) < (std::max(window_.low, range_.low) + std::min(window_.high, range_.high)) / 2;
  mouseMoveEvent(event);
}

void Histogram::mouseMoveEvent(QMouseEvent* event) {
  const double value = value_at(event->position().x());
  if (moving_low_ ? value < window_.high : value > window_.low)
    moved(moving_low_ ? Interval{value, window_.high} : Interval{window_.low, value});
}

}  // namespace tessera::ui
