#pragma once

#include <QColor>
#include <QPolygonF>

#include "ui/views/tool.hpp"

namespace tessera::ui {

/// A line on a picture as the outline of a stencil; `to_picture` is as a Stencil has it.
Stencil stencil_of(const QPolygonF& line, const Affine& to_picture);

/// Draws a line that is being drawn, so that it shows on any image.
void draw_freehand(QPainter& painter, const QPolygonF& line, QColor colour, bool closed);

/// A tool that lets the user draw a line in a slice, and acts on it when the button is let go.
class FreehandTool : public Tool {
 public:
  using Tool::Tool;

  void press(const Pointer& pointer) override;
  void drag(const Pointer& pointer) override;
  void release() override;
  bool takes_double_clicks() const override { return true; }
  void draw(QPainter& painter, const SliceView& view) const override;

 protected:
  /// What has been drawn.
  struct Line {
    const SliceView* view = nullptr;
    std::vector<Vec3> points{};  ///< In the world, and all in one slice.
    Qt::KeyboardModifiers modifiers{};

    QPolygonF on_screen() const;
    Stencil stencil() const;
  };

  virtual void finish(const Line& line) = 0;
  virtual QColor colour_of(const Line& line) const = 0;
  virtual bool is_closed(const Line& /*line*/) const { return true; }

 private:
  Line line_;
  LayerId source_ = 0;
  Vec3 crosshair_;  ///< Where it was when the line began.
};

}  // namespace tessera::ui
