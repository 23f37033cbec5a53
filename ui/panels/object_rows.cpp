#include "ui/panels/object_rows.hpp"

#include "core/labels/by_label.hpp"
#include "ui/widgets/controls.hpp"

namespace tessera::ui {

void ObjectRows::show_table(std::shared_ptr<const AttributeTable> table, std::vector<Label> labels) {
  beginResetModel();
  table_ = std::move(table);
  labels_ = std::move(labels);
  endResetModel();
}

QVariant ObjectRows::data(const QModelIndex& index, int role) const {
  const int column = index.column();
  const std::size_t row = labels_[index.row()] - 1;
  if (role == Qt::TextAlignmentRole)
    return static_cast<int>((table_->is_text(column) ? Qt::AlignLeft : Qt::AlignRight) | Qt::AlignVCenter);
  if (role != Qt::DisplayRole) return {};
  const bool field = column < std::ssize(table_->fields.columns);
  return field ? qt(table_->words(column, row)) : figure_text(table_->number(column, row));
}

QVariant ObjectRows::headerData(int section, Qt::Orientation orientation, int role) const {
  if (role != Qt::DisplayRole) return {};
  return orientation == Qt::Horizontal ? qt(table_->title(section)) : QString::number(labels_[section]);
}

void ObjectRows::sort(int column, Qt::SortOrder order) {
  if (!table_ || column < 0 || column >= table_->columns()) return;
  std::vector<Label> labels = labels_;
  const bool rising = order == Qt::AscendingOrder;
  if (table_->is_text(column)) {
    const std::vector<std::string>& words = table_->fields.columns[column].words;
    std::ranges::stable_sort(
        labels, [&](Label a, Label b) { return rising ? words[a - 1] < words[b - 1] : words[b - 1] < words[a - 1]; });
  } else {
    ByLabel<double> keys;
    for (const Label label : labels)
      keys[label] = std::fmin(table_->number(column, label - 1) * (rising ? 1 : -1), HUGE_VAL);
    std::ranges::stable_sort(labels, {}, [&](Label label) { return keys.of(label); });
  }
  show_table(table_, std::move(labels));
}

}  // namespace tessera::ui
