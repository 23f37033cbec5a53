#pragma once

#include <QImage>

#include "ui/views/annotations.hpp"
#include "ui/views/volume_view.hpp"

namespace tessera::ui {

/// Views as they are at one moment, without their controls or the patient's identity, to be drawn afresh at any size.
/// It is made on the window's thread, and drawn by a job.
class Figure {
 public:
  /// `views` are slice views and the 3D view with one parent, and keep their places.
  Figure(const Model& model, const std::vector<QWidget*>& views, const Dressing& dressing);

  /// This many pixels wide. The 3D view's camera is moved around by `radians`.
  QImage draw(int width, Context& context, double radians = 0) const;
  void show_frame(LayerId cine, int frame);

 private:
  struct Tile {
    QRect place;
    std::optional<SliceViewState> sight{};  ///< Without its layers; none for the 3D view.
  };

  void draw_slice(QPainter& painter, SliceViewState sight, double density) const;

  std::vector<Layer> layers_, neighbours_, labels_beside_;
  std::vector<Tile> tiles_;
  QRect bounds_;
  Dressing dressing_;
  QFont font_;
  VolumeView::Photographer photographer_;
};

}  // namespace tessera::ui
