#pragma once

#include <QLineEdit>

#include "ui/model.hpp"
#include "ui/panels/object_rows.hpp"
#include "ui/widgets/controls.hpp"
#include "ui/widgets/table_view.hpp"

namespace tessera::ui {

/// The layer whose attributes are of interest: the current one, or else the topmost that has any. It may be null.
const Layer* layer_with_attributes(const Model& model);

/// The attributes of that layer's labels, to sort, colour and select them by.
class ObjectPanel : public QWidget {
 public:
  ObjectPanel(Model& model, const std::function<void(const Layer*)>& export_layer);

 private:
  void open_whole();
  void refresh();
  void colour_by(const QString& column);
  void select_by_condition();

  Model& model_;
  LayerId layer_ = 0;
  ObjectRows* rows_;
  PickTable* table_;
  QLabel *title_, *remark_;
  QComboBox* colours_;
  QLineEdit* condition_;
};

}  // namespace tessera::ui
