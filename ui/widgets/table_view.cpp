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

void select_rows(QTableView& table, const std::vector<int>& rows) {
  constexpr int most_ranges = 500;
  const QAbstractItemModel& cells = *table.model();
  QItemSelection selection;
  for (std::size_t first = 0, last = 0; first < rows.size() && selection.size() < most_ranges; first = last + 1) {
    last = first;
    while (last + 1 < rows.size() && rows[last + 1] == rows[last] + 1) ++last;
    selection.select(cells.index(rows[first], 0), cells.index(rows[last], cells.columnCount() - 1));
  }
  table.selectionModel()->select(selection, QItemSelectionModel::ClearAndSelect);
  if (selection.isEmpty()) return;
  const int column = std::max(0, table.columnAt(0));
  table.selectionModel()->setCurrentIndex(cells.index(selection.last().bottom(), column),
                                          QItemSelectionModel::NoUpdate);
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
      const QString cell = column.words.empty()
                               ? (std::abs(column.values[row]) < 1e5 ? QString::number(column.values[row], 'g', 5)
                                                                     : figure_text(column.values[row]))
                               : qt(column.words[row]);
      setItem(row, place, new QTableWidgetItem(cell));
    }
  }
  resizeColumnsToContents();
  show();
}

}  // namespace tessera::ui
