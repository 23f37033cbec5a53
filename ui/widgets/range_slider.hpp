#pragma once

#include <QWidget>

#include "core/image/image.hpp"
#include "ui/signal.hpp"

namespace tessera::ui {

/// A slider with two handles.
class RangeSlider : public QWidget {
 public:
  RangeSlider();

  Signal<Interval> moved;

  void set_limits(Interval limits);
  void set_range(Interval range);

 protected:
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;

 private:
  double position_of(double value) const;

  Interval limits_{0, 1}, range_{0, 1};
  bool holding_low_ = true;
};

}  // namespace tessera::ui
