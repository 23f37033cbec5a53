#pragma once

#include <QAbstractTableModel>

#include "core/labels/attribute_table.hpp"

namespace tessera::ui {

/// A table of attributes, in any order. Cells are made as they are shown, so a million rows cost little.
class ObjectRows : public QAbstractTableModel {
 public:
  using QAbstractTableModel::QAbstractTableModel;

  /// The rows of these labels.
  void show_table(std::shared_ptr<const AttributeTable> table, std::vector<Label> labels);
  const AttributeTable* table() const { return table_.get(); }
  /// By row.
  const std::vector<Label>& labels() const { return labels_; }

  int rowCount(const QModelIndex& parent) const override {
    return parent.isValid() ? 0 : static_cast<int>(labels_.size());
  }
  int columnCount(const QModelIndex& /*parent*/) const override { return table_ ? table_->columns() : 0; }
  QVariant data(const QModelIndex& index, int role) const override;
  QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
  /// Empty cells come last either way.
  void sort(int column, Qt::SortOrder order) override;

 private:
  std::shared_ptr<const AttributeTable> table_;
  std::vector<Label> labels_;
};

}  // namespace tessera::ui
