#pragma once

#include <QPointF>
#include <QString>

#include "ui/model.hpp"

class QPainter;
class QWidget;

namespace tessera::ui {

class SliceView;

/// The mouse in a slice view.
struct Pointer {
  const SliceView& view;
  QPointF position;
  Vec3 world;
  Voxel voxel;  ///< Of the source; it may lie outside.
  Qt::KeyboardModifiers modifiers;
};

/// What the left button does in the slice views. A tool is called only while an image is open.
class Tool {
 public:
  struct Description {
    QString name;
    const char* icon;
    QString help;
    Qt::CursorShape cursor = Qt::CrossCursor;
  };

  Tool(Model& model, Description description) : model_(model), description_(std::move(description)) {}
  virtual ~Tool() = default;

  const Description& description() const { return description_; }
  /// Controls for the tool bar, or null. Called once.
  virtual QWidget* make_options() { return nullptr; }

  virtual void press(const Pointer& pointer) { drag(pointer); }
  virtual void drag(const Pointer& pointer) = 0;
  virtual void release() {}
  /// Null when the pointer leaves the view or another tool is chosen.
  virtual void hover(const Pointer* /*pointer*/) {}
  /// Whether a double click is two clicks of the tool, and does not maximise the view.
  virtual bool takes_double_clicks() const { return false; }
  virtual void draw(QPainter& /*painter*/, const SliceView& /*view*/) const {}

 protected:
  Model& model() const { return model_; }

 private:
  Model& model_;
  Description description_;
};

}  // namespace tessera::ui
