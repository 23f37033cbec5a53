#pragma once

#include <QAbstractTableModel>

#include "ui/model.hpp"

namespace tessera::ui {

/// The labels of one layer as a table. Cells are made as they are shown, so a million rows cost little.
class LabelRows : public QAbstractTableModel {
 public:
  enum Column : std::uint8_t { name, voxels, measure, mean, deviation, number, column_count };

  LabelRows(Model& model, QObject* parent) : QAbstractTableModel(parent), model_(model) {}

  /// Follows the model's label layer.
  void refresh();
  /// Lists only those with these words in their name, or with this number.
  void search(const QString& words);
  /// Those of the first rows.
  QStringList some_names() const;
  LayerId layer() const { return layer_; }
  bool measured() const { return measure_.has_value(); }
  Pick pick_of(int row) const { return {layer_, labels_[row]}; }
  /// The figures of a column that are likely to be the longest.
  QStringList longest_figures(int column) const;

  /// Changes the styles of some labels as one step of the history.
  void restyle(const char* step_name, const std::vector<int>& rows, const std::function<void(LabelStyle&)>& change);

  int rowCount(const QModelIndex& parent) const override {
    return parent.isValid() ? 0 : static_cast<int>(labels_.size());
  }
  int columnCount(const QModelIndex& /*parent*/) const override { return column_count; }
  QVariant data(const QModelIndex& index, int role) const override;
  QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
  Qt::ItemFlags flags(const QModelIndex& index) const override;
  bool setData(const QModelIndex& index, const QVariant& value, int role) override;
  void sort(int column, Qt::SortOrder order) override;

 private:
  double figure(Label label, int column) const;
  std::vector<Label> sorted_labels(const Layer& layer) const;
  void make_rows(const Layer* layer);

  Model& model_;
  LayerId layer_ = 0;
  /// What the rows were made from. The pointers are held, so that no other object can take their addresses.
  struct Basis {
    LayerId layer = 0;
    std::shared_ptr<const void> statistics{}, cut{};
    std::size_t styles = 0;
    bool operator==(const Basis&) const = default;
  } basis_;
  SumsByLabel sums_;
  std::vector<Label> labels_;
  std::optional<VoxelMeasure> measure_;
  QString band_;                                     ///< Whose means they are, if the image has several.
  std::array<Interval, column_count> magnitudes_{};  ///< The smallest and the largest figure of each column, without 0.
  QString sought_;
  int sort_column_ = number;
  Qt::SortOrder sort_order_ = Qt::AscendingOrder;
};

}  // namespace tessera::ui
