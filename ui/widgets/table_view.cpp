#include "ui/widgets/table_view.hpp"

#include <QApplication>
#include <QDialog>
#include <QHeaderView>
#include <QScopedValueRollback>
#include <QVBoxLayout>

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

/// `between` goes between the words of a title.
void fill_cells(QTableWidget& cells, const Table& table, QChar between) {
  // An export has them all; a widget for each cell of a million regions would stall the window.
  constexpr std::size_t most_rows = 1000;
  cells.setEditTriggers(QTableView::NoEditTriggers);
  cells.verticalHeader()->hide();
  cells.verticalHeader()->setDefaultSectionSize(cells.fontMetrics().height() + 6);
  cells.clear();
  cells.setColumnCount(static_cast<int>(table.columns.size()));
  cells.setRowCount(static_cast<int>(std::min(table.rows(), most_rows)));
  for (int place = 0; place < cells.columnCount(); ++place) {
    const Column& column = table.columns[place];
    cells.setHorizontalHeaderItem(place, new QTableWidgetItem(qt(column.title).replace(' ', between)));
    for (int row = 0; row < cells.rowCount(); ++row) {
      const double value = column.words.empty() ? column.values[row] : 0;
      if (std::isnan(value)) continue;
      const bool is_ordinary = std::abs(value) < 1e5 && std::abs(value) >= 1e-3;
      const QString number = is_ordinary ? QString::number(value, 'g', 5) : figure_text(value);
      auto* cell = new QTableWidgetItem(column.words.empty() ? number : qt(column.words[row]));
      if (column.words.empty()) cell->setTextAlignment(Qt::AlignRight | Qt::AlignVCenter);
      cells.setItem(row, place, cell);
    }
  }
}

}  // namespace

TableView::TableView() {
  setObjectName("result table");
  setToolTip("Double-click for all of it, in a large window.");
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  hide();
}

void TableView::show_table(const Table& table) {
  fill_cells(*this, table, '\n');
  widths_.clear();
  for (int column = 0; column < columnCount(); ++column) {
    showColumn(column);
    widths_.push_back(std::max(sizeHintForColumn(column), horizontalHeader()->sectionSizeHint(column)));
  }
  setFixedHeight(horizontalHeader()->sizeHint().height() +
                 std::min(rowCount(), 7) * verticalHeader()->defaultSectionSize() + 4);
  fit_columns();
  show();
}

void TableView::resizeEvent(QResizeEvent* event) {
  QTableWidget::resizeEvent(event);
  fit_columns();
}

void TableView::fit_columns() {
  int used = 0;
  for (int column = 0; column < std::ssize(widths_); ++column) {
    used += widths_[column];
    setColumnHidden(column, column > 0 && used > viewport()->width());
    setColumnWidth(column, std::min(widths_[column], viewport()->width()));
  }
}

QTableWidget* make_side_table(const char* name, const QString& help) {
  auto* table = new QTableWidget;
  table->setObjectName(name);
  table->setToolTip(tooltip(help));
  table->setEditTriggers(QTableView::NoEditTriggers);
  set_row_style(*table);
  table->verticalHeader()->hide();
  table->horizontalHeader()->setDefaultAlignment(Qt::AlignLeft | Qt::AlignVCenter);
  table->setSelectionMode(QTableView::SingleSelection);
  // Letters would go to the table's own search, and not to their shortcuts.
  table->setFocusPolicy(Qt::NoFocus);
  table->horizontalHeader()->setSectionResizeMode(QHeaderView::ResizeToContents);
  table->horizontalHeader()->setStretchLastSection(true);
  return table;
}

void show_rows(QTableWidget& table, const QStringList& titles, const QList<QStringList>& rows) {
  table.setColumnCount(static_cast<int>(titles.size()));
  table.setHorizontalHeaderLabels(titles);
  table.setRowCount(static_cast<int>(rows.size()));
  for (int row = 0; row < rows.size(); ++row) {
    for (int column = 0; column < titles.size(); ++column) {
      const QTableWidgetItem* cell = table.item(row, column);
      if (!cell || cell->text() != rows[row][column])
        table.setItem(row, column, new QTableWidgetItem(rows[row][column]));
      table.item(row, column)->setToolTip(rows[row][column].size() > 12 ? tooltip(rows[row][column]) : "");
    }
  }
}

void open_large(QWidget* window, const QString& title, QTableView* table, QWidget* above) {
  auto* dialog = new QDialog(window);
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setWindowTitle(title);
  table->setObjectName("large table");
  auto* layout = new QVBoxLayout(dialog);
  if (above) layout->addWidget(above);
  layout->addWidget(table);
  table->resizeColumnsToContents();
  const QSize whole(table->horizontalHeader()->length() + 50, table->verticalHeader()->length() + 120);
  table->horizontalHeader()->setStretchLastSection(true);
  dialog->resize(whole.expandedTo(window->size() / 2).boundedTo(window->size() * 0.92));
  dialog->show();
}

void open_large_table(QWidget* window, const QString& title, const Table& table) {
  auto* cells = new QTableWidget;
  fill_cells(*cells, table, ' ');
  const bool is_cut = std::cmp_less(cells->rowCount(), table.rows());
  open_large(window,
             is_cut ? QString("%1: the first %2 rows; an export has all").arg(title).arg(cells->rowCount()) : title,
             cells);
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
