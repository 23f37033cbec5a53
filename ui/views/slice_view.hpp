#pragma once

#include <QWidget>

#include "ui/tools/toolbox.hpp"

namespace tessera::ui {

/// One slice through the crosshair. The wheel steps, right drag zooms, middle drag pans, and left is the tool's.
class SliceView : public QWidget {
 public:
  SliceView(Model& model, Toolbox& tools, Orientation orientation);

  Signal<> double_clicked;

  /// These need an open image.
  SlicePlane plane() const { return {model_.source()->image, leader_->orientation_}; }
  /// In the widget's coordinates, which on a dense screen are coarser than its pixels.
  Viewport viewport() const;
  QPointF position_of(Vec3 world) const;

  /// Whether a measurement lies in its slice.
  bool shows(const Measurement& measurement) const;
  /// The layers that it draws, in order.
  std::vector<const Layer*> layers() const;
  /// Makes it the second of a pair: it takes the other's plane, zoom and pan, and draws the layers set beside.
  void follow(SliceView* leader) { leader_ = leader; }

  /// Shows the whole slice again.
  void fit();

 protected:
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;
  void leaveEvent(QEvent* event) override;

 private:
  Camera& camera() const { return model_.camera(leader_->orientation_); }
  Pointer pointer_at(QPointF position, Qt::KeyboardModifiers modifiers) const;
  void point(const Pointer& pointer);
  void step(int slices);
  void zoom_about(QPointF position, double factor);

  Model& model_;
  Toolbox& tools_;
  Orientation orientation_;
  SliceView* leader_ = this;

  QPointF pressed_at_, last_at_;
  Tool* dragging_ = nullptr;
  int wheel_ = 0;

  Picture picture_;
  Viewport drawn_viewport_;
  std::uint64_t drawn_revision_ = 0;
};

}  // namespace tessera::ui
