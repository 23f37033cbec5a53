#pragma once

#include <QWidget>

#include "ui/tools/toolbox.hpp"

namespace tessera::ui {

/// The control for one parameter.
struct Editor {
  QWidget* widget = nullptr;
  std::function<Value()> value;
  /// Shows the value that a task picked for an optional parameter. May be null.
  std::function<void(const Value&)> show{};
  bool wide = false;  ///< It goes under its title, not beside it.
};

/// `edited` is called when the user changes the value.
Editor make_editor(const Parameter& parameter, Model& model, Toolbox& tools, const std::function<void()>& edited);

/// A choice among the document's layers that follows the document. Its value is a NamedImage, or unset for `none`,
/// which is offered unless it is empty.
Editor layer_editor(Model& model, const QString& none, const std::function<bool(const Layer&)>& offered,
                    const std::function<void()>& edited, bool all_frames = false);

}  // namespace tessera::ui
