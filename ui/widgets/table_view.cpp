#include "ui/widgets/table_view.hpp"

#include <QApplication>
#include <QHeaderView>
#include <QScopedValueRollback>

#include "ui/widgets/controls.hpp"

namespace tessera::ui {
namespace {

/// `rows` ascend.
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

}  // namespace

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

void set_row_style(QTableView& table) {
  table.setShowGrid(false);
  table.setTabKeyNavigation(false);
  table.setSelectionBehavior(QTableView::SelectRows);
  table.verticalHeader()->setDefaultSectionSize(22);
  table.horizontalHeader()->setHighlightSections(false);
}

PickTable::PickTable(const Model& model, QAbstractItemModel* rows, std::function<Pick(int)> pick_of)
    : model_(model), pick_of_(std::move(pick_of)) {
  setModel(rows);
  setFont(QFont(QApplication::font().family(), QApplication::font().pointSize() - 1));
  set_row_style(*this);
  connect(selectionModel(), &QItemSelectionModel::selectionChanged, this, &PickTable::take_selection);
  connect(rows, &QAbstractItemModel::modelReset, this, [this] {
    shown_.clear();
    show_selection();
  });
}

void PickTable::take_selection() {
  if (updating_) return;
  shown_.clear();
  for (const QItemSelectionRange& range : selectionModel()->selection()) {
    for (int row = range.top(); row <= range.bottom(); ++row) shown_.insert(pick_of_(row));
  }
  picked(shown_);
}

void PickTable::show_selection() {
  if (shown_ == model_.highlight().selected) return;
  shown_ = model_.highlight().selected;
  const QScopedValueRollback updating(updating_, true);
  select_rows(*this, picked_rows());
}

std::vector<int> PickTable::picked_rows() const {
  const int count = shown_.empty() ? 0 : model()->rowCount();
  std::vector<int> rows;
  for (int row = 0; row < count; ++row) {
    if (shown_.contains(pick_of_(row))) rows.push_back(row);
  }
  return rows;
}

}  // namespace tessera::ui
