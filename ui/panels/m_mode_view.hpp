#pragma once

#include <QWidget>

#include "ui/model.hpp"

namespace tessera::ui {

/// An M-mode of the model's cine, in its window, with a line at the frame on show. A click goes to a frame.
class MModeView : public QWidget {
 public:
  explicit MModeView(Model& model);

  /// With an empty image it hides.
  void show_image(Image image);
  /// Opens that as an image of its own, to be enlarged and exported.
  void open();

 protected:
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;

 private:
  Model& model_;
  Image image_;
};

}  // namespace tessera::ui
