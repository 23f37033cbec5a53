#pragma once

#include <QCheckBox>
#include <QWidget>

#include <QComboBox>
#include "core/image/crop.hpp"
#include "ui/jobs.hpp"
#include "ui/views/tool.hpp"

namespace tessera::ui {

/// The slices and the labels' surfaces in 3D. Meshing and drawing have a thread each, so neither holds up the window.
class VolumeView : public QWidget {
 public:
  VolumeView(Model& model, const ToolHolder& tools);
  ~VolumeView() override;

  Signal<> double_clicked;

  void fit();
  /// Whether the picture shows the document as it is now.
  bool up_to_date() const;

  /// For a job on any thread but the window's: the view's picture of these layers, with the camera moved around by an
  /// angle. It throws Error once another image is on show. The job must end before this view does.
  using Photographer = std::function<QImage(const std::vector<Layer>& layers, double radians, QSize size, Context&)>;
  Photographer photographer();

 protected:
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void showEvent(QShowEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;

 private:
  struct State;

  void forget_other_image();
  void mesh();
  Box crop() const;
  void request_picture();
  void draw_next();
  /// To be called on the drawing thread. With no layers, the slices and the volume stay as they are.
  std::function<QImage()> drawing_of(std::vector<Layer> layers, double radians, QSize pixels);
  void zoom(double factor);
  /// Selects the surface at a place of the picture, and brings the slices there.
  void pick(QPointF position);

  Model& model_;
  const ToolHolder& tools_;
  std::unique_ptr<State> state_;
  QCheckBox* slices_;
  QComboBox *rendering_, *cut_;
  QTimer slices_settled_, labels_settled_;
  QImage picture_;
  QString problem_;
  QPointF pressed_at_, last_at_;
  QPolygonF outline_;  ///< That a tool which cuts is drawing.
  bool picture_stale_ = false, slices_chosen_ = false;
  Jobs meshing_, drawing_;
};

}  // namespace tessera::ui
