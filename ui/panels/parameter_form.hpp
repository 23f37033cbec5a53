#pragma once

#include <QCheckBox>
#include <QFormLayout>

#include "core/task/task.hpp"
#include "ui/panels/editors.hpp"

namespace tessera::ui {

/// A task's inputs and parameters as controls, made from its declaration.
class ParameterForm : public QWidget {
 public:
  ParameterForm(const Task& task, Model& model, Toolbox& tools);

  Signal<> edited;

  /// Throws Error if an input is missing.
  Request request() const;
  /// Shows the values that a run picked for the parameters that are left automatic.
  void show_chosen(const Arguments& chosen);

 private:
  struct Row {
    const Parameter* parameter;
    Editor editor;
    QCheckBox* used = nullptr;  ///< For a parameter that can be left unset.
  };

  void add_inputs(QFormLayout& form, Model& model);
  void add_row(QFormLayout& form, const Parameter& parameter, Model& model, Toolbox& tools);
  void use(std::size_t row, bool used);

  const Task& task_;
  std::vector<Editor> inputs_;
  std::vector<Row> rows_;
};

}  // namespace tessera::ui
