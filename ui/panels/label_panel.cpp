#include "ui/panels/label_panel.hpp"

#include <QCompleter>
#include <QHeaderView>
#include <QLineEdit>
#include <QStyledItemDelegate>

#include "core/base/text.hpp"
#include "core/labels/anatomy.hpp"
#include "ui/dialogs/dialogs.hpp"
#include "ui/panels/label_details.hpp"
#include "ui/widgets/controls.hpp"

namespace tessera::ui {

namespace {

/// Offers the names that DICOM has codes for while a label's name is typed.
class AnatomyOffers : public QStyledItemDelegate {
 public:
  AnatomyOffers(const Model& model, QObject* parent) : QStyledItemDelegate(parent), model_(model) {}

  QWidget* createEditor(QWidget* parent, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
    QWidget* editor = QStyledItemDelegate::createEditor(parent, option, index);
    if (model_.shows_map()) return editor;
    auto* completer = new QCompleter(qt_list(anatomy_names()), editor);
    completer->setCaseSensitivity(Qt::CaseInsensitive);
    completer->setFilterMode(Qt::MatchContains);
    if (auto* line = qobject_cast<QLineEdit*>(editor)) line->setCompleter(completer);
    return editor;
  }

 private:
  const Model& model_;
};

}  // namespace

LabelPanel::LabelPanel(Model& model, const std::function<void()>& export_table, const QList<QAction*>& actions)
    : model_(model),
      rows_(new LabelRows(model, this)),
      table_(new PickTable(model, rows_, [this](int row) { return rows_->pick_of(row); })),
      title_(make_label({}, "heading")) {
  table_->setObjectName("labels");
  table_->setTextElideMode(Qt::ElideMiddle);
  table_->setWordWrap(false);
  table_->setItemDelegateForColumn(LabelRows::name, new AnatomyOffers(model, table_));
  table_->setEditTriggers(QTableView::DoubleClicked | QTableView::EditKeyPressed);
  table_->verticalHeader()->hide();
  QHeaderView& header = *table_->horizontalHeader();
  header.setMinimumSectionSize(30);
  header.setSectionResizeMode(LabelRows::name, QHeaderView::Stretch);
  header.setSortIndicator(LabelRows::name, Qt::AscendingOrder);
  table_->setSortingEnabled(true);
  header.setSortIndicatorShown(false);
  table_->setContextMenuPolicy(Qt::ActionsContextMenu);
  table_->addAction("Rename", [this] { table_->edit(table_->currentIndex().siblingAtColumn(LabelRows::name)); });
  table_->addAction("Colour...", [this] { choose_colour(); });
  table_->addAction("Lock or unlock", [this] { toggle_lock(); });
  table_->addActions(actions);
  table_->picked.listen(this, [this](const Selection& picks) { model_.select(picks); });
  connect(table_, &QTableView::doubleClicked, this, [this](const QModelIndex& index) {
    if (index.column() != LabelRows::name) go_to(index.row());
  });

  buttons_ =
      make_row({make_button("Colour", "Choose a colour for the selected labels.", [this] { choose_colour(); }),
                make_button("Lock", "Lock or unlock the selected labels. No edit takes voxels from a locked label.",
                            [this] { toggle_lock(); }),
                nullptr, make_button("Export CSV", "Write this table to a file.", export_table)});
  auto* layout = new QVBoxLayout(this);
  layout->addWidget(title_);
  layout->addWidget(table_, 1);
  layout->addWidget(new LabelDetailsView(model));
  layout->addWidget(buttons_);
  title_->setMinimumWidth(1);
  model.follow(Change::labels | Change::current | Change::display | Change::selection, this, [this] { refresh(); });
}

void LabelPanel::refresh() {
  rows_->refresh();
  const Layer* layer = model_.labels();
  title_->setText(layer ? qt(text("{} · {}", layer->name, count_text(rows_->rowCount({})))).toUpper()
                        : "NO LABELS YET");
  buttons_->setEnabled(layer != nullptr);
  table_->setColumnHidden(LabelRows::measure, !rows_->measured());
  // Hectares say the same, and the names need the room.
  table_->setColumnHidden(LabelRows::voxels, layer && layer->image.geometry().ground);
  fit_columns();
  table_->show_selection();
}

void LabelPanel::fit_columns() {
  for (int column = LabelRows::voxels; column < LabelRows::column_count; ++column) {
    int width = table_->horizontalHeader()->sectionSizeHint(column) - (rows_->rowCount({}) > 0 ? 6 : 0);
    for (const QString& figure : rows_->longest_figures(column))
      width = std::max(width, table_->fontMetrics().horizontalAdvance(figure) + 12);
    table_->setColumnWidth(column, width);
  }
}

void LabelPanel::go_to(int row) {
  const Layer* layer = model_.document.find(rows_->layer());
  const LabelSums& sums = rows_->sums_of(row);
  if (!layer || sums.voxels == 0) return;
  // The label's middle voxel in storage order lies in it, which its centroid need not.
  with_labels(layer->image, [&](auto stored) {
    std::int64_t at = sums.begin;
    const Layer::Lookup shown = layer->shown();
    for (std::int64_t seen = 0; at + 1 < sums.end; ++at) {
      if (shown(stored[at]) == rows_->pick_of(row).label) ++seen;
      if (2 * seen >= sums.voxels) break;
    }
    model_.navigation.move_cursor(layer->image.size().voxel(at));
  });
}

void LabelPanel::choose_colour() {
  const Layer* layer = model_.document.find(rows_->layer());
  const auto rows = table_->picked_rows();
  if (!layer || rows.empty()) return model_.said(Severity::hint, "Select a label first.");
  ask_for_colour(this, layer->style(rows_->pick_of(rows[0]).label).colour, [this](Colour colour) {
    rows_->restyle("Colour label", table_->picked_rows(), [&](LabelStyle& style) { style.colour = colour; });
  });
}

void LabelPanel::toggle_lock() {
  const Layer* layer = model_.document.find(rows_->layer());
  const auto rows = table_->picked_rows();
  if (!layer || rows.empty()) return model_.said(Severity::hint, "Select a label first.");
  const bool lock = !layer->style(rows_->pick_of(rows[0]).label).locked;
  rows_->restyle(lock ? "Lock label" : "Unlock label", rows, [&](LabelStyle& style) { style.locked = lock; });
}

}  // namespace tessera::ui
