#include "ui/widgets/table_view.hpp"

#include <QHeaderView>

#include "ui/widgets/controls.hpp"

namespace tessera::ui {

TableView::TableView() {
  setObjectName("result table");
  setEditTriggers(NoEditTriggers);
  setFixedHeight(170);
  verticalHeader()->hide();
  verticalHeader()->setDefaultSectionSize(20);
  hide();
}

void TableView::show_table(const Table& table) {
  // An export has them all; a widget for each cell of a million regions would stall the window.
  constexpr std::size_t most_rows = 1000;
  setColumnCount(static_cast<int>(table.columns.size()));
  setRowCount(static_cast<int>(std::min(table.rows(), most_rows)));
  for (int place = 0; place < columnCount(); ++place) {
    const Column& column = table.columns[place];
    setHorizontalHeaderItem(place, new QTableWidgetItem(qt(column.title).replace(' ', '\n')));
    for (int row = 0; row < rowCount(); ++row) {
      if (column.words.empty() && std::isnan(column.values[row])) {
        setItem(row, place, nullptr);
        continue;
      }
      const QString cell = column.words.empty() ? QString::number(column.values[row], 'g', 5) : qt(column.words[row]);
      setItem(row, place, new QTableWidgetItem(cell));
    }
  }
  resizeColumnsToContents();
  show();
}

}  // namespace tessera::ui
