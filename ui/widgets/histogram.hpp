#pragma once

#include <QWidget>
#include "core/image/image.hpp"
#include "ui/signal.hpp"

namespace tessera::ui {

/// An image's values on a logarithmic scale, under its window. A drag moves the nearer end of the window.
class Histogram : public QWidget {
 public:
  Histogram();

  Signal<Interval> moved;

  void show_values(const Image& frame, Interval window);

 protected:
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;

 private:
  double value_at(double x) const { return range_.low + (range_.high - range_.low) * x / width(); }

  std::pair<std::uint64_t, int> counted_{0, -1};  ///< The buffer and the frame.
  std::array<int, 96> counts_{};
  Interval range_, window_;
  bool moving_low_ = false;
};

}  // namespace tessera::ui
