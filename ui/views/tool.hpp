#pragma once

#include <QPointF>
#include <QString>

#include "core/document/rasterise.hpp"
#include "core/task/parameter.hpp"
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

/// What a tool makes for tasks. Any parameter that names the tool gets it, is previewed as it changes, and can take a
/// layer instead.
struct Feed {
  QString as_made;  ///< What the parameter's list calls it, such as "As drawn".
  QString button;   ///< The title of the one that chooses the tool.
  /// The layer that the tool keeps it in on the image on show, or null.
  std::function<const Layer*()> layer;
  /// Unset while there is none.
  std::function<Value()> value;
  /// Which other layers could stand in, and which of those is taken until the user chooses. The second may be null.
  std::function<bool(const Layer&)> offered, preferred{};
  bool accepted = false;  ///< Return takes what a task previews from it into the labels by hand.
  /// For a tool that keeps its marks itself, and has none of the above but the button: all that it gives a task.
  std::function<Arguments()> arguments{};
};

/// What the left button does in the slice views. A tool is called only while an image is open.
class Tool {
 public:
  struct Description {
    QString name;
    const char* icon;
    QString help;
    Qt::CursorShape cursor = Qt::CrossCursor;
    MarksInUse marks{};  ///< Those that show while it is active.
  };

  Tool(Model& model, Description description) : model_(model), description_(std::move(description)) {}
  virtual ~Tool() = default;

  const Description& description() const { return description_; }
  /// How to use it on the image on show.
  virtual QString help() const { return description_.help; }
  /// Controls for the tool bar, or null. Called once.
  virtual QWidget* make_options() { return nullptr; }

  /// Nothing for a tool that feeds no task.
  virtual std::optional<Feed> feed() const { return {}; }

  /// It has been given the left button, or has lost it. This is also called with nothing open.
  virtual void set_active(bool /*active*/) {}
  /// Whether it is working something out.
  virtual bool busy() const { return false; }

  virtual void press(const Pointer& pointer) { drag(pointer); }
  virtual void drag(const Pointer& pointer) = 0;
  virtual void release() {}
  /// Null when the pointer leaves the view or another tool is chosen.
  virtual void hover(const Pointer* /*pointer*/) {}
  /// Whether it changes nothing that lies on the source's grid, and so may be used on a linked study.
  virtual bool only_looks() const { return false; }
  /// Whether a double click is two clicks of the tool, and does not maximise the view.
  virtual bool takes_double_clicks() const { return false; }
  /// Whether the wheel is the tool's where the pointer is, and does not step through slices.
  virtual bool takes_wheel(const Pointer& /*pointer*/) const { return false; }
  virtual void turn_wheel(const Pointer& /*pointer*/, int /*notches*/) {}
  /// A key was pressed in a view. Returns whether it was the tool's.
  virtual bool take_key(int /*key*/, Qt::KeyboardModifiers /*modifiers*/) { return false; }
  /// Takes back the last step of something unfinished, in place of an undo. Returns whether there was any.
  virtual bool take_back() { return false; }
  /// Return was pressed in a view.
  virtual void confirm() {}
  /// Whether the left button draws an outline in the 3D view too, which `cut` then gets.
  virtual bool cuts() const { return false; }
  virtual void cut(const Stencil& /*stencil*/, Qt::KeyboardModifiers /*modifiers*/) {}
  virtual void draw(QPainter& /*painter*/, const SliceView& /*view*/) const {}

 protected:
  Model& model() const { return model_; }

 private:
  Model& model_;
  Description description_;
};

/// Whoever knows which tool has the left button.
class ToolHolder {
 public:
  virtual ~ToolHolder() = default;
  virtual Tool& active() const = 0;
};

}  // namespace tessera::ui
