#pragma once

#include <QWidget>
#include <optional>

#include "core/task/data.hpp"

namespace tessera::ui {

/// A small line chart. Each series fills the height, on a logarithmic scale if its values span decades, and the legend
/// gives the values under the pointer.
class Plot : public QWidget {
 public:
  Plot();

  /// Begins a single series that grows as points arrive.
  void start(const std::string& title);
  void add(double value);
  void show_curve(Table curve);
  int point_count() const { return static_cast<int>(curve_.rows()); }

 protected:
  void paintEvent(QPaintEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void leaveEvent(QEvent* event) override;

 private:
  int series_count() const { return static_cast<int>(curve_.columns.size()) - 1; }
  QRectF area() const;
  double position_of(double x) const;
  int point_near(double position) const;

  Table curve_;
  std::optional<double> pointer_;
};

}  // namespace tessera::ui
