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

}  // namespace tessera::ui
