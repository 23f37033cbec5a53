#pragma once

#include <QLabel>

#include "ui/panels/label_rows.hpp"
#include "ui/widgets/table_view.hpp"

namespace tessera::ui {

/// The label table. Its selection is the one in the views.
class LabelPanel : public QWidget {
 public:
  /// `actions` follow the table's own in its context menu.
  LabelPanel(Model& model, const std::function<void()>& export_table, const QList<QAction*>& actions);

 protected:
  void resizeEvent(QResizeEvent* event) override;

 private:
  void open_whole();
  void refresh();
  void fit_columns();
  void go_to(int row);
  void choose_colour();
  void toggle_lock();

  Model& model_;
  LabelRows* rows_;
  PickTable* table_;
  QLineEdit* search_;
  QWidget* buttons_;
};

}  // namespace tessera::ui
