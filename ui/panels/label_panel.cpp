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
      search_(make_line("label search", {},
                        "Type a part of a name, or a number. Return goes to the first that is found.")) {
  table_->setObjectName("labels");
  table_->setTextElideMode(Qt::ElideRight);
  table_->setWordWrap(false);
  table_->setItemDelegateForColumn(LabelRows::name, new AnatomyOffers(model, table_));
  table_->setEditTriggers(QTableView::DoubleClicked | QTableView::EditKeyPressed);
  table_->verticalHeader()->hide();
  QHeaderView& header = *table_->horizontalHeader();
  header.setMinimumSectionSize(20);
  header.moveSection(LabelRows::number, 0);
  header.setSectionResizeMode(LabelRows::name, QHeaderView::Stretch);
  header.setSortIndicator(LabelRows::number, Qt::AscendingOrder);
  table_->setSortingEnabled(true);
  header.setSortIndicatorShown(false);
  table_->setContextMenuPolicy(Qt::ActionsContextMenu);
  table_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  table_->setMinimumHeight(72);
  table_->addAction("Go to it", [this] { go_to(table_->currentIndex().row()); });
  table_->addAction("Rename", [this] { table_->edit(table_->currentIndex().siblingAtColumn(LabelRows::name)); });
  table_->addAction("Colour...", [this] { choose_colour(); });
  table_->addAction("Lock or unlock", [this] { toggle_lock(); });
  table_->addActions(actions);
  table_->picked.listen(this, [this](const Selection& picks) { model_.select(picks); });
  connect(table_, &QTableView::doubleClicked, this, [this](const QModelIndex& index) {
    if (index.column() != LabelRows::name) go_to(index.row());
  });

  search_->setClearButtonEnabled(true);
  connect(search_, &QLineEdit::textChanged, this, [this](const QString& words) { rows_->search(words); });
  connect(search_, &QLineEdit::returnPressed, this, [this] { go_to(0); });
  const auto go_to_selected = [this] {
    const auto rows = table_->picked_rows();
    rows.empty() ? model_.said(Severity::hint, "Select a label first.") : go_to(rows[0]);
  };
  buttons_ =
      make_row({make_button("Go to", "Bring the views to the selected label. The keys , and . step through all.",
                            go_to_selected),
                make_button("Colour", "Choose a colour for the selected labels.", [this] { choose_colour(); }),
                make_button("Lock", "Lock or unlock the selected labels. No edit takes voxels from a locked label.",
                            [this] { toggle_lock(); }),
                make_button("CSV", "Export this table to a file.", export_table)});
  QPushButton* enlarge =
      make_button("Large", "Open the table with all its columns, in a window of its own.", [this] { open_whole(); });
  for (QPushButton* button : buttons_->findChildren<QPushButton*>() + QList{enlarge})
    button->setProperty("role", "narrow");
  auto* layout = new QVBoxLayout(this);
  layout->setSpacing(4);
  layout->addWidget(make_row({search_, enlarge}));
  layout->addWidget(table_, 1);
  layout->addWidget(new LabelDetailsView(model));
  layout->addWidget(buttons_);
  model.follow(Change::labels | Change::current | Change::display | Change::selection, this, [this] { refresh(); });
}

void LabelPanel::refresh() {
  rows_->refresh();
  const Layer* layer = model_.labels();
  search_->setPlaceholderText(layer ? qt(text("Search {} ({})", layer->name, count_text(rows_->rowCount({}))))
                                    : "No labels yet");
  buttons_->setEnabled(layer != nullptr);
  search_->parentWidget()->setEnabled(layer != nullptr);
  fit_columns();
  table_->show_selection();
}

void LabelPanel::resizeEvent(QResizeEvent* /*event*/) { fit_columns(); }

void LabelPanel::fit_columns() {
  const QFontMetrics font = table_->fontMetrics();
  int names = 0;
  for (const QString& name : rows_->some_names()) names = std::max(names, font.horizontalAdvance(name));
  // Beside a name stand its tick and its colour. The figures get what is left, the most telling first.
  int room = table_->width() - 14 - std::max(names + 52, 90);
  const auto size = rows_->measured() ? LabelRows::measure : LabelRows::voxels;
  for (const int column : {LabelRows::number, size, LabelRows::mean, LabelRows::deviation, LabelRows::voxels}) {
    int width = font.horizontalAdvance(
                    rows_->headerData(column, Qt::Horizontal, Qt::DisplayRole).toString().section('\n', -1)) +
                12;
    for (const QString& figure : rows_->longest_figures(column))
      width = std::max(width, font.horizontalAdvance(figure) + 10);
    room -= width;
    table_->setColumnHidden(column, room < 0 && column != LabelRows::number && column != size);
    table_->setColumnWidth(column, width);
  }
  if (!rows_->measured()) table_->hideColumn(LabelRows::measure);
}

void LabelPanel::open_whole() {
  auto* whole = new PickTable(model_, rows_, [this](int row) { return rows_->pick_of(row); });
  whole->verticalHeader()->hide();
  whole->horizontalHeader()->moveSection(LabelRows::number, 0);
  whole->horizontalHeader()->setSortIndicator(table_->horizontalHeader()->sortIndicatorSection(),
                                              table_->horizontalHeader()->sortIndicatorOrder());
  whole->setSortingEnabled(true);
  whole->setColumnHidden(LabelRows::measure, !rows_->measured());
  connect(whole, &QTableView::clicked, this, [this](const QModelIndex& index) { go_to(index.row()); });
  QLineEdit* search = make_line("large label search", "Search", search_->toolTip());
  search->setText(search_->text());
  connect(search, &QLineEdit::textChanged, search_, &QLineEdit::setText);
  open_large(window(), "Labels", whole, search);
}

void LabelPanel::go_to(int row) {
  const Layer* layer = model_.document.find(rows_->layer());
  if (!layer || row < 0 || row >= rows_->rowCount({})) return;
  model_.select({rows_->pick_of(row)});
  if (const auto place = place_inside(*layer, rows_->pick_of(row).label)) model_.navigation.go_to(*place);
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
