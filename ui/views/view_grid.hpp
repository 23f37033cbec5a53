#pragma once

#include <QGridLayout>

#include "ui/views/slice_view.hpp"
#include "ui/views/volume_view.hpp"

namespace tessera::ui {

/// Three slices and 3D for a volume, or one large view for a 2D image. An image that is set beside gets a slice view of
/// its own for each. A double click maximises a view.
class ViewGrid : public QWidget {
 public:
  ViewGrid(Model& model, const ToolHolder& tools);

  void fit();
  /// 0 is all four views; 1 to 4 are axial, coronal, sagittal and 3D alone.
  void set_arrangement(int arrangement);
  int arrangement() const;
  /// The part of the width that the first column has, and of the height that the first row has. The user drags the
  /// gaps.
  QPointF shares() const { return shares_; }
  void set_shares(QPointF shares);
  /// The slice views and the 3D view that are on show.
  std::vector<QWidget*> views_on_show() const;

 protected:
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;

 private:
  struct Cell {
    QWidget* view;
    int row, column;
    bool operator==(const Cell&) const = default;
  };

  std::vector<Cell> wanted_cells() const;
  void toggle_maximised(QWidget* view);
  std::array<QWidget*, 5> choices() const;
  void arrange();
  void stretch();
  /// The directions in which the gap at a place can be dragged.
  Qt::Orientations gap_at(QPointF position) const;

  Model& model_;
  QGridLayout* grid_;
  std::array<SliceView*, 3> slices_{}, beside_{};
  std::vector<Cell> cells_;
  VolumeView* volume_;
  QWidget* maximised_ = nullptr;
  QPointF shares_{0.5, 0.5};
  Qt::Orientations dragged_;
};

}  // namespace tessera::ui
