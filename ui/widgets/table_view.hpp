#pragma once

#include <QTableWidget>

#include "core/task/data.hpp"
#include "ui/model.hpp"

namespace tessera::ui {

/// A task's table, to be read in the panel. Columns that it has no room for are left out.
class TableView : public QTableWidget {
 public:
  TableView();
  void show_table(const Table& table);

 protected:
  void resizeEvent(QResizeEvent* event) override;

 private:
  void fit_columns();

  std::vector<int> widths_;
};

/// Shows a table in a window of its own, as large as it needs and the main window allows.
void open_large(QWidget* window, const QString& title, QTableView* table, QWidget* above = nullptr);
void open_large_table(QWidget* window, const QString& title, const Table& table);

/// Gives a table low rows that are selected whole, and no grid.
void set_row_style(QTableView& table);

/// A table of words for a side panel, whose rows are clicked.
QTableWidget* make_side_table(const char* name, const QString& help);
/// Gives it other titles and cells, and keeps its place.
void show_rows(QTableWidget& table, const QStringList& titles, const QList<QStringList>& rows);

/// A table with a label in each row, whose selection is the one in the views.
class PickTable : public QTableView {
 public:
  /// `pick_of` gives the label in one of the `rows`.
  PickTable(const Model& model, QAbstractItemModel* rows, std::function<Pick(int row)> pick_of);

  /// The user has selected these.
  Signal<Selection> picked;

  /// Follows the model's selection, and shows its last row. Of very many, only the first are marked, since Qt takes
  /// long over each.
  void show_selection();

  /// The rows of those selected labels that are in the table, ascending.
  std::vector<int> picked_rows() const;

 private:
  void take_selection();

  const Model& model_;
  std::function<Pick(int)> pick_of_;
  Selection shown_;
  bool updating_ = false;
};

}  // namespace tessera::ui
