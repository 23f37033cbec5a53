#pragma once

#include <QTableWidget>

#include "core/task/data.hpp"

namespace tessera::ui {

/// A task's table, to be read in the panel.
class TableView : public QTableWidget {
 public:
  TableView();
  void show_table(const Table& table);
};

/// Selects these rows of a table, which ascend, and shows the last. Of very many, only the first are marked, since Qt
/// takes long over each.
void select_rows(QTableView& table, const std::vector<int>& rows);

}  // namespace tessera::ui
