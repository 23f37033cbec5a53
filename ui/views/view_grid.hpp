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
  /// The slice views and the 3D view that are on show.
  std::vector<QWidget*> views_on_show() const;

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

  Model& model_;
  QGridLayout* grid_;
  std::array<SliceView*, 3> slices_{}, beside_{};
  std::vector<Cell> cells_;
  VolumeView* volume_;
  QWidget* maximised_ = nullptr;
};

}  // namespace tessera::ui
