#pragma once

#include <QCheckBox>
#include <QFormLayout>

#include "core/task/task.hpp"
#include "ui/panels/editors.hpp"

namespace tessera::ui {

/// A task's inputs and parameters as controls, made from its declaration.
class ParameterForm : public QWidget {
 public:
  enum class Inputs : std::uint8_t { asked, none };

  /// The task must outlive it.
  ParameterForm(const Task& task, Model& model, Toolbox& tools, Inputs inputs = Inputs::asked);

  Signal<> edited;
  /// Return has been pressed after typed words, such as an expression.
  Signal<> entered;

  /// Throws Error if an input is missing.
  Request request() const;
  /// The layer that is chosen as the first input, or 0.
  LayerId first_input() const;
  /// For a task that follows lesions: the layers that are chosen as the labels of its inputs.
  std::vector<LayerId> labels_of_inputs() const;
  /// The inputs follow the image on show again, from its next change.
  void forget_chosen_inputs();
  /// Those that a request would take.
  MarksInUse marks_in_use() const;
  /// Shows the values that a run picked for the parameters that are left automatic.
  void show_chosen(const Arguments& chosen);

 private:
  struct Row {
    const Parameter* parameter;
    Editor editor;
    QCheckBox* used = nullptr;  ///< For a parameter that can be left unset.
  };

  Editor editor_for(const Parameter& parameter, Model& model, Toolbox& tools, const std::function<void()>& on_edit);

  void add_inputs(QFormLayout& form, Model& model);
  void add_row(QFormLayout& form, const Parameter& parameter, Model& model, Toolbox& tools);
  /// Takes back the values that were meant for the image before.
  void forget_image();
  void use(std::size_t row, bool used);

  const Task& task_;
  std::vector<Editor> inputs_;
  std::vector<Row> rows_;
};

}  // namespace tessera::ui
