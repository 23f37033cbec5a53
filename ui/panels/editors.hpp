#pragma once

#include <QWidget>

#include "core/task/task.hpp"
#include "ui/tools/toolbox.hpp"

namespace tessera::ui {

/// The control for one parameter.
struct Editor {
  QWidget* widget = nullptr;
  std::function<Value()> value;
  /// Shows the value that a task picked for an optional parameter. May be null.
  std::function<void(const Value&)> show{};
  /// Set if the value holds only for one image: forgets it.
  std::function<void()> reset{};
  bool wide = false;  ///< It goes under its title, not beside it.
  /// Values for any of the task's parameters, which overrule the form's. May be null.
  std::function<Arguments()> further{};
};

/// `edited` is called when the user changes the value.
Editor make_editor(const Parameter& parameter, const Input& first_input, Model& model, Toolbox& tools,
                   const std::function<void()>& edited);

/// A layer as what an input takes: its frame on show unless all are wanted, and its channel data if that will do.
Data input_from(const Layer& layer, const Input& input);

/// A choice among the document's layers that follows the document. Its value is a NamedData for `input`, or unset for
/// `none`, which is offered unless it is empty. Each item's data is its layer's id. Until the user chooses, it
/// shows the last layer that is `preferred`, or else the first item.
Editor layer_editor(Model& model, const Input& input, const QString& none,
                    const std::function<bool(const Layer&)>& offered, const std::function<void()>& edited,
                    const std::function<bool(const Layer&)>& preferred = {});

}  // namespace tessera::ui
