#include "ui/panels/object_panel.hpp"

#include <QFormLayout>
#include <QHeaderView>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/document/checking.hpp"
#include "ui/widgets/table_view.hpp"

namespace tessera::ui {
namespace {

/// From the 2nd to the 98th percentile.
Interval bulk_of_column(const AttributeTable& table, int column) {
  std::vector<double> values;
  for (std::size_t row = 0; row < table.rows(); row += 1 + table.rows() / 20'000)
    values.push_back(table.number(column, row));
  std::erase_if(values, [](double value) { return std::isnan(value); });
  if (values.empty()) return {0, 1};
  std::ranges::sort(values);
  const Interval bulk{values[values.size() / 50], values[values.size() - 1 - values.size() / 50]};
  return bulk.high > bulk.low ? bulk : Interval{values.front(), std::max(values.back(), values.front() + 1e-6)};
}

}  // namespace

const Layer* layer_with_attributes(const Model& model) {
  // The table of a sample would tell the map's answer.
  const auto has_table = [](const Layer& layer) { return layer.attributes() && !holds_sample(layer); };
  if (model.current() && has_table(*model.current())) return model.current();
  return topmost(model.family(),
                 [&](const Layer& layer) { return has_table(layer) && !layer.attributes()->only_fields; });
}

ObjectPanel::ObjectPanel(Model& model, const std::function<void(const Layer*)>& export_layer)
    : model_(model),
      rows_(new ObjectRows(this)),
      table_(new PickTable(model, rows_, [this](int row) { return Pick{layer_, rows_->labels()[row]}; })),
      title_(make_label({}, "heading")),
      remark_(make_paragraph({}, "warning")),
      colours_(make_choice({}, "Fill each object with the colour of its value in a column.",
                           [this](int item) { colour_by(item > 0 ? colours_->currentText() : ""); })),
      condition_(make_line("select where", "ndvi > 0.5 and pixels > 100",
                           "Type a condition on the columns, and press Return to select the objects that meet it.")) {
  table_->setObjectName("objects table");
  table_->setHorizontalScrollMode(QTableView::ScrollPerPixel);
  table_->horizontalHeader()->setResizeContentsPrecision(30);
  table_->horizontalHeader()->setMinimumSectionSize(table_->fontMetrics().horizontalAdvance("-0.0001234") + 14);
  table_->horizontalHeader()->setSortIndicator(-1, Qt::AscendingOrder);
  table_->setSortingEnabled(true);
  table_->picked.listen(this, [this](const Selection& picks) {
    if (!picks.empty()) model_.set_visible(layer_, true);
    model_.select(picks);
  });
  colours_->setObjectName("colour by");
  connect(condition_, &QLineEdit::returnPressed, this, &ObjectPanel::select_by_condition);
  remark_->setObjectName("objects remark");
  title_->setMinimumWidth(1);

  auto* form = new QFormLayout;
  form->addRow("Colour by", colours_);
  form->addRow("Select", condition_);
  auto* layout = new QVBoxLayout(this);
  QWidget* large = make_button("Large", "Show all the columns in a large window.", [this] { open_whole(); });
  large->setObjectName("large objects");
  QWidget* save = make_button("Export...", "Write these objects with all their columns.",
                              [=, this] { export_layer(model_.document.find(layer_)); });
  save->setObjectName("export objects");
  layout->addWidget(make_row({title_, nullptr, large, save}));
  layout->addWidget(table_, 1);
  layout->addLayout(form);
  layout->addWidget(remark_);
  model.follow(Change::current | Change::display | Change::selection, this, [this] { refresh(); });
}

void ObjectPanel::open_whole() {
  auto* whole = new PickTable(model_, rows_, [this](int row) { return Pick{layer_, rows_->labels()[row]}; });
  whole->horizontalHeader()->setResizeContentsPrecision(30);
  whole->horizontalHeader()->setSortIndicator(table_->horizontalHeader()->sortIndicatorSection(),
                                              table_->horizontalHeader()->sortIndicatorOrder());
  whole->setSortingEnabled(true);
  whole->picked.listen(this, [this](const Selection& picks) { model_.select(picks); });
  open_large(window(), "Objects", whole);
}

void ObjectPanel::refresh() {
  const Layer* layer = layer_with_attributes(model_);
  layer_ = layer ? layer->id : 0;
  if (!layer) return rows_->show_table(nullptr, {});
  if (rows_->table() != layer->attributes()) {
    rows_->show_table(layer->image.metadata().attributes, labels_present(layer->statistics().sums));
    table_->horizontalHeader()->setSortIndicator(-1, Qt::AscendingOrder);
    table_->resizeColumnsToContents();
    colours_->clear();
    colours_->addItem("Nothing");
    for (int column = 0; column < rows_->table()->columns(); ++column) {
      if (!rows_->table()->is_text(column)) colours_->addItem(qt(rows_->table()->title(column)));
    }
    show_text(remark_, {});
  }
  title_->setText(qt(text("{} ({})", layer->name, count_text(rows_->rowCount({})))).toUpper());
  colours_->setCurrentIndex(std::max(0, colours_->findText(qt(layer->display.colour_by))));
  table_->show_selection();
}

void ObjectPanel::colour_by(const QString& column) {
  const auto found = rows_->table() ? rows_->table()->find(column.toStdString()) : std::nullopt;
  model_.change_display(layer_, [&](Display& display) {
    display.colour_by = column.toStdString();
    display.visible = true;
    display.outline = !found;
    display.opacity = found ? 0.85 : 0.6;
    display.colour_map = ColourMap::ocean;
    if (found) display.window = bulk_of_column(*rows_->table(), *found);
  });
}

void ObjectPanel::select_by_condition() try {
  const std::vector<bool> holds = RowFilter(*rows_->table()).rows_where(condition_->text().toStdString());
  Selection selection;
  for (const Label label : rows_->labels()) {
    if (holds[label - 1]) selection.insert({layer_, label});
  }
  show_text(remark_, {});
  model_.said(Severity::hint, qt(count_text(std::ssize(selection))) + " objects selected.");
  model_.set_visible(layer_, true);
  model_.select(std::move(selection));
} catch (const Error& error) {
  show_text(remark_, error.what());
}

}  // namespace tessera::ui
