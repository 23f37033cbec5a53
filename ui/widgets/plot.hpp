#pragma once

#include <QWidget>
#include <optional>

#include "core/task/data.hpp"
#include "ui/signal.hpp"

namespace tessera::ui {

/// A small line chart, whose legend gives the values under the pointer.
class Plot : public QWidget {
 public:
  enum class Scale : std::uint8_t {
    own,     ///< Each series fills the height, logarithmically if its values span decades.
    shared,  ///< All are on one linear axis.
  };

  /// As many as it has colours for.
  static constexpr int most_series = 6;

  Plot();

  /// The user has clicked on the point with this index.
  Signal<int> clicked;

  /// Begins a single series that grows as points arrive.
  void start(const std::string& title);
  void add(double value);
  /// Of the columns that place a row, only the first is used.
  void show_curve(Table curve, Scale scale = Scale::own);
  int point_count() const { return static_cast<int>(curve_.rows()); }

 protected:
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void leaveEvent(QEvent* event) override;

 private:
  int series_count() const { return static_cast<int>(curve_.columns.size()) - 1; }
  /// Of some series, without their gaps.
  Interval range_of(int first, int count) const;
  void draw_series(QPainter& painter, int index, int read) const;
  QRectF area() const;
  double position_of(double x) const;
  int point_near(double position) const;

  Table curve_;
  Scale scale_ = Scale::own;
  std::optional<double> pointer_;
};

}  // namespace tessera::ui
