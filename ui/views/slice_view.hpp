#pragma once

#include <QWidget>

#include "ui/views/slice_view_state.hpp"
#include "ui/views/tool.hpp"

namespace tessera::ui {

/// One slice through the crosshair. The wheel steps, right drag zooms, middle drag pans, and left is the tool's.
class SliceView : public QWidget {
 public:
  /// With `beside` it is the second of a pair: it has the other's plane, zoom and pan, and draws the images set beside.
  SliceView(Model& model, const ToolHolder& tools, Orientation orientation, bool beside = false);

  Signal<> double_clicked;

  /// These need an open image. A sight lasts until the document changes.
  SliceViewState sight() const;
  SlicePlane plane() const { return sight().plane(); }
  Viewport viewport() const { return sight().viewport(); }
  QPointF position_of(Vec3 world) const { return sight().position_of(world); }
  bool shows(const Measurement& measurement) const { return sight().seen(measurement).has_value(); }
  std::vector<const Layer*> layers() const { return sight().layers(); }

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
  Camera& camera() const { return model_.navigation.camera(orientation_); }
  Pointer pointer_at(QPointF position, Qt::KeyboardModifiers modifiers) const;
  void point(const Pointer& pointer);
  void step(int slices);
  void zoom_about(QPointF position, double factor);

  Model& model_;
  const ToolHolder& tools_;
  Orientation orientation_;
  bool beside_;

  QPointF pressed_at_, last_at_;
  Tool* dragging_ = nullptr;
  LayerId wiping_ = 0;  ///< The layer whose wipe is being dragged.
  int wheel_ = 0;

  Picture picture_;
  Viewport drawn_viewport_;
  std::uint64_t drawn_revision_ = 0;
};

}  // namespace tessera::ui
